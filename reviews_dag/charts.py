"""A plot as data: a step stores it, and the report and the Dagster UI draw it."""

from typing import Any, Literal

from pydantic import BaseModel


class Point(BaseModel):
    """`low` and `high` bound an interval around `y`; `series` names the line or colour."""

    x: float | str
    y: float
    series: str = ""
    low: float | None = None
    high: float | None = None


class Chart(BaseModel):
    """Bars run sideways, one for each text `x`. In a line, a text `x` is an ISO date."""

    title: str
    kind: Literal["line", "bar", "scatter"]
    x_label: str
    y_label: str
    points: list[Point]
    caption: str = ""

    def to_vega_lite(self) -> dict[str, Any]:
        textual = any(isinstance(point.x, str) for point in self.points)
        text_type = "temporal" if self.kind == "line" else "nominal"
        across, along = ("y", "x") if self.kind == "bar" else ("x", "y")
        encoding: dict[str, Any] = {
            across: {
                "field": "x",
                "type": text_type if textual else "quantitative",
                "title": self.x_label,
                "sort": None,
            },
            along: {"field": "y", "type": "quantitative", "title": self.y_label},
        }
        if any(point.series for point in self.points):
            encoding["color"] = {"field": "series", "type": "nominal", "title": None}
        return {
            "title": self.title,
            "data": {"values": [point.model_dump() for point in self.points]},
            "mark": "point" if self.kind == "scatter" else self.kind,
            "encoding": encoding,
        }
