"""A plot as data: a step stores it, and the report and the Dagster UI draw it."""

import itertools
import math
from typing import Any, Literal

from pydantic import BaseModel, field_validator

Spec = dict[str, Any]

# Okabe and Ito's colours, which stay apart for colour-blind readers, darkened where pale.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#b8860b", "#b5568a", "#56b4e9", "#444b54", "#8a939e"]
_INK, _MUTED, _GRID = "#1f2933", "#5b6673", "#e8ebee"
_THEME: Spec = {
    "background": "white",
    "font": "Inter, system-ui, sans-serif",
    "view": {"stroke": None},
    "mark": {"color": _COLOURS[0]},
    "rule": {"color": _COLOURS[0]},
    "title": {"anchor": "start", "color": _INK},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": _GRID,
        "labelColor": _MUTED,
        "labelFontSize": 12,
        "labelPadding": 6,
        "labelSeparation": 8,
        "titleColor": _MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "legend": {"orient": "bottom", "labelFontSize": 12, "labelLimit": 300, "symbolOpacity": 1},
}
_PLOT_HEIGHT = 220
_LABEL_HEIGHT = 24
_BAR_HEIGHT = 12
_LEGEND_CHARACTERS_A_ROW = 46
_MOST_DOTS_ON_A_LINE = 25


class Point(BaseModel):
    """`low` and `high` bound an interval around `y`; `series` names the line or colour."""

    x: float | str
    y: float
    series: str = ""
    low: float | None = None
    high: float | None = None

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.y) and (isinstance(self.x, str) or math.isfinite(self.x))

    @field_validator("low", "high")
    @classmethod
    def _finite_or_none(cls, end: float | None) -> float | None:
        return end if end is not None and math.isfinite(end) else None


class Chart(BaseModel):
    """Bars and dots run sideways, a row for each `x`. In a line, a text `x` is an ISO date.

    Bars start at zero; choose dots to compare close values. `percent` shows shares of 1 as
    percentages, `reference` draws a dashed line at that `y`, and the series named in `as_dots`
    of a line chart are not joined up, as for the observations under a fitted curve. `colours`
    fixes the colour of every series, where several charts share them.
    """

    title: str
    kind: Literal["line", "bar", "dot", "scatter"]
    x_label: str
    y_label: str
    points: list[Point]
    caption: str = ""
    percent: bool = False
    reference: float | None = None
    as_dots: tuple[str, ...] = ()
    colours: dict[str, str] = {}

    @field_validator("points")
    @classmethod
    def _finite_only(cls, points: list[Point]) -> list[Point]:
        """JSON has no NaN or infinity; a manifest that held one could not be read again."""
        return [point for point in points if point.is_finite]

    @property
    def sideways(self) -> bool:
        return self.kind in ("bar", "dot")

    @property
    def series(self) -> list[str]:
        return list(dict.fromkeys(point.series for point in self.points))

    @property
    def plot_height(self) -> int:
        """In pixels, without the axes and the legend."""
        if not self.sideways:
            return _PLOT_HEIGHT
        return len({point.x for point in self.points}) * (_LABEL_HEIGHT + self._row_height)

    def to_vega_lite(self, width: int | Literal["container"] = 520) -> Spec:
        encoding = self._sideways_encoding() if self.sideways else self._upright_encoding()
        if len(self.series) > 1:
            encoding["color"] = self._colour()
        layers = [{"encoding": encoding, "layer": self._marks()}]
        if self.reference is not None:
            layers.append(self._reference_line())
        return {
            "title": self.title,
            "width": width,
            "height": self.plot_height,
            "data": {"values": [point.model_dump(exclude_none=True) for point in self.points]},
            "layer": layers,
            "config": _THEME,
        }

    @property
    def _value_channel(self) -> str:
        return "x" if self.sideways else "y"

    @property
    def _grouped(self) -> bool:
        return len({point.x for point in self.points}) < len(self.points)

    @property
    def _row_height(self) -> int:
        return _BAR_HEIGHT * (len(self.series) if self._grouped else 1)

    def _values(self) -> Spec:
        # Dots lie on a track under their label, which a second grid would only clutter.
        axis: Spec = {"tickCount": 5, "labelFlush": False, "grid": self.kind != "dot"}
        return {
            "field": "y",
            "type": "quantitative",
            "title": self.y_label,
            "stack": None,
            "scale": {"zero": self.kind == "bar"},
            "axis": axis | ({"format": "~%"} if self.percent else {}),
        }

    def _sideways_encoding(self) -> Spec:
        # Labels stand above their bars, so that long ones fit on a phone.
        gap = _LABEL_HEIGHT / (_LABEL_HEIGHT + self._row_height)
        labels = {
            "labelAlign": "left",
            "labelBaseline": "bottom",
            "labelColor": _INK,
            "labelLimit": {"expr": "width"},
            "labelOffset": -2 - self._row_height / 2,
            "labelPadding": 0,
            "grid": self.kind == "dot",
        }
        rows = {
            "field": "x",
            "type": "nominal",
            "sort": None,
            "title": None,
            "axis": labels,
            "scale": {"paddingInner": gap, "paddingOuter": gap, "align": 0.8, "type": "band"},
        }
        offset = {"yOffset": {"field": "series", "sort": None}} if self._grouped else {}
        return {"y": rows, "x": self._values(), **offset}

    def _upright_encoding(self) -> Spec:
        positions = [point.x for point in self.points]
        across: Spec = {
            "field": "x",
            "title": self.x_label,
            "axis": {"grid": False, "tickCount": 6, "labelFlush": False},
        }
        if any(isinstance(x, str) for x in positions):
            across |= {"type": "temporal", "scale": {"type": "utc"}}
        else:
            across |= {
                "type": "quantitative",
                "scale": {"zero": False, "nice": False, "padding": 8},
            }
            if all(float(x).is_integer() for x in positions):
                across["axis"] |= {"format": "d", "tickMinStep": 1}
        return {"x": across, "y": self._values()}

    def _colour(self) -> Spec:
        columns = max(1, _LEGEND_CHARACTERS_A_ROW // (max(map(len, self.series)) + 4))
        legend = {"title": None, "columns": columns}
        colours = self.colours or dict(zip(self.series, itertools.cycle(_COLOURS)))
        shown = {name: colour for name, colour in colours.items() if name in self.series}
        scale = {"domain": list(shown), "range": list(shown.values())}
        return {"field": "series", "type": "nominal", "scale": scale, "legend": legend}

    def _marks(self) -> list[Spec]:
        dot = {"type": "point", "filled": True, "opacity": 1, "size": 70 if self.sideways else 24}
        marks: list[Spec]
        if self.kind == "bar":
            marks = [{"mark": {"type": "bar", "cornerRadiusEnd": 2}}]
        elif self.kind == "line":
            loose = {"field": "series", "oneOf": list(self.as_dots)}
            few = len(self.points) <= _MOST_DOTS_ON_A_LINE * len(self.series)
            line = {"type": "line", "strokeWidth": 2, "point": few}
            if self.as_dots:
                marks = [
                    {"mark": dot | {"opacity": 0.6}, "transform": [{"filter": loose}]},
                    {"mark": line, "transform": [{"filter": {"not": loose}}]},
                ]
            else:
                marks = [{"mark": line}]
        else:
            marks = [{"mark": dot}]
        for mark in marks:
            mark["encoding"] = {"tooltip": self._tooltip()}
        if any(point.low is not None for point in self.points):
            marks.append(self._intervals())
        return marks

    def _intervals(self) -> Spec:
        channel = self._value_channel
        ends: Spec = {channel: self._values() | {"field": "low"}, f"{channel}2": {"field": "high"}}
        if self.kind == "bar":
            ends["color"] = {"value": _INK}
        band = {"type": "area", "opacity": 0.15}
        return {
            "mark": band if self.kind == "line" else {"type": "rule", "strokeWidth": 1.5},
            "transform": [{"filter": {"field": "low", "valid": True}}],
            "encoding": ends,
        }

    def _reference_line(self) -> Spec:
        return {
            "data": {"values": [{"y": self.reference}]},
            "mark": {"type": "rule", "strokeDash": [4, 4], "color": _MUTED},
            "encoding": {self._value_channel: self._values()},
        }

    def _tooltip(self) -> list[Spec]:
        value = {"field": "y", "title": self.y_label, "format": ".1%" if self.percent else ",.4~r"}
        series = [{"field": "series", "title": "Series"}] if any(self.series) else []
        return [{"field": "x", "title": self.x_label}, *series, value | {"type": "quantitative"}]
