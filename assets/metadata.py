"""What the Dagster UI shows of an asset: schema, row count, preview, key figures and plot."""

import base64
import re
from pathlib import Path
from typing import Any

import dagster as dg

from reviews_dag.contracts import Output, Table
from reviews_dag.engine.session import Outcome
from reviews_dag.orchestration.page_server import pages_address
from reviews_dag.storage.atomic import atomic_path
from reviews_dag.storage.manifest import StepResult
from reviews_dag.storage.workspace import Workspace

_PREVIEW_ROWS = 5
_PREVIEW_WIDTH = 80
_WORK = {
    "built": "Built in this run.",
    "unchanged": "Nothing it depends on has changed.",
    "kept": "Kept from older data; it follows the slower schedule.",
}


def declared_metadata(output: Output) -> dict[str, Any]:
    if not isinstance(output, Table):
        return {}
    columns = [
        dg.TableColumn(
            column.name,
            column.type,
            column.description,
            dg.TableColumnConstraints(nullable=column.nullable),
        )
        for column in output.columns
    ]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def built_metadata(
    workspace: Workspace, market: str, outcome: Outcome, name: str
) -> dict[str, Any]:
    result = outcome.result
    output = result.outputs[name]
    folder = workspace.market(market).path / result.folder
    metadata: dict[str, Any] = {
        "work": _WORK[outcome.work],
        "built_at": dg.MetadataValue.timestamp(result.built_at),
        "seconds": round(result.seconds, 2),
        **result.figures,
        "path": dg.MetadataValue.path(folder / name),
        "report": dg.MetadataValue.url(f"{pages_address(workspace)}/report/{market}/"),
        "data_docs": dg.MetadataValue.url(f"{pages_address(workspace)}/data_docs/{market}/"),
    }
    if outcome.synthetic:
        metadata["data"] = "Synthetic: generated, not real reviews."
    if sentences := [*result.findings, *result.notes]:
        metadata["summary"] = dg.MetadataValue.md("\n".join(f"- {_plain(s)}" for s in sentences))
    if output.rows is None:
        metadata["files"] = dg.MetadataValue.json(output.files[:100])
    else:
        metadata["dagster/row_count"] = output.rows
        metadata["preview"] = _preview(folder / name / output.files[0])
    if result.charts and name == next(iter(result.outputs)):
        metadata["plot"] = _plot(result, folder / "plot.png")
    return metadata


def _preview(file: Path) -> dg.MarkdownMetadataValue:
    import pyarrow.parquet as pq

    with pq.ParquetFile(file) as parquet:
        # A rejected record may hold a reviewer's name.
        names = [name for name in parquet.schema_arrow.names if name != "raw"]
        batch = next(parquet.iter_batches(_PREVIEW_ROWS, columns=names), None)
    lines = [[_plain(name) for name in names], ["---"] * len(names)]
    for row in batch.to_pylist() if batch else []:
        lines.append(["" if v is None else _plain(str(v)[:_PREVIEW_WIDTH]) for v in row.values()])
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(cells)} |" for cells in lines))


def _plot(result: StepResult, picture: Path) -> dg.MarkdownMetadataValue:
    chart = result.charts[0]
    if not picture.exists():
        import vl_convert

        with atomic_path(picture) as draft:
            draft.write_bytes(vl_convert.vegalite_to_png({**chart.to_vega_lite(), "width": 480}))
    encoded = base64.b64encode(picture.read_bytes()).decode()
    return dg.MetadataValue.md(f"![{_plain(chart.title)}](data:image/png;base64,{encoded})")


def _plain(text: str) -> str:
    """Markdown that shows the text as it is, so that no review becomes a link or an image."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
