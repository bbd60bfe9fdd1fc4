"""The steps of the report stage."""

from pathlib import Path

from reviews_dag.contracts import Folder
from reviews_dag.steps import Step

PAGE_FILE = "index.html"
SHARD_FOLDER_PREFIX = "items-"
TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"

REPORT = Folder(
    "report",
    "The market's report: one page that opens offline, and further scorecards where it has many.",
    files=(PAGE_FILE,),
)

STEPS = (
    Step(
        "write_report",
        "report",
        "reviews_dag.report.page:write_report",
        outputs=(REPORT,),
        options=("report",),
        watch=lambda market, edits: [TEMPLATES, STATIC],
        summarizes=True,
    ),
)
