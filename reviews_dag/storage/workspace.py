"""The layout of a workspace, its format stamp, and the record of each market's source."""

import json
from dataclasses import dataclass
from pathlib import Path

from reviews_dag.errors import UserError
from reviews_dag.storage.atomic import write_text
from reviews_dag.storage.manifest import Manifest

FORMAT_VERSION = 1
_STAMP = "workspace.json"


def is_workspace(folder: Path) -> bool:
    return (folder / _STAMP).is_file()


@dataclass(frozen=True)
class MarketFolder:
    """`edits` is the user's; everything else in here is rebuilt from the dumps."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def edits(self) -> Path:
        return self.path / "edits"

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    @property
    def scratch(self) -> Path:
        return self.path / "scratch"

    @property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @property
    def source_file(self) -> Path:
        return self.path / "source.json"

    @property
    def run_lock(self) -> Path:
        return self.path / "run.lock"

    def manifest(self) -> Manifest:
        """The published version; it has no steps before the first run succeeds."""
        if not self.manifest_file.exists():
            return Manifest(market=self.name)
        return Manifest.model_validate_json(self.manifest_file.read_bytes())


class Workspace:
    """The folder that holds everything a run writes. Constructing one writes nothing."""

    def __init__(self, root: str | Path = "workspace") -> None:
        self.root = Path(root).expanduser().resolve()
        self._stamp = self.root / _STAMP
        if self._stamp.exists():
            found = self._format()
            if found > FORMAT_VERSION:
                raise UserError(
                    f"{self.root} has workspace format {found}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade reviews-dag to open it. Nothing was changed."
                )

    @property
    def report(self) -> Path:
        return self.root / "report"

    @property
    def data_docs(self) -> Path:
        return self.root / "data_docs"

    @property
    def database(self) -> Path:
        return self.root / "reviews.duckdb"

    @property
    def dagster_home(self) -> Path:
        return self.root / "dagster"

    @property
    def publish_lock(self) -> Path:
        return self.root / "publish.lock"

    def create(self) -> None:
        if self._stamp.exists():
            return
        ours = [
            self.report,
            self.data_docs,
            self.database,
            self.dagster_home,
            self.root / "markets",
        ]
        taken = [path.name for path in ours if path.exists()]
        # A second look, since another run may have created the workspace in the meantime.
        if taken and not self._stamp.exists():
            raise UserError(
                f"{self.root} is not a workspace, and a run would overwrite its {taken[0]}. "
                "Choose another folder with --workspace."
            )
        write_text(self._stamp, json.dumps({"format": FORMAT_VERSION}))

    def market(self, name: str) -> MarketFolder:
        return MarketFolder(self.root / "markets" / name)

    def recorded_markets(self) -> list[str]:
        return sorted(file.parent.name for file in self.root.glob("markets/*/source.json"))

    def published_markets(self) -> list[str]:
        return sorted(file.parent.name for file in self.root.glob("markets/*/manifest.json"))

    def choose_market(self, name: str | None) -> MarketFolder:
        """The published market of that name or, given none, the only one."""
        names = self.published_markets()
        if not names:
            raise UserError(f"{self.root} holds no results. Make some with `reviews-dag run PATH`.")
        if name is None and len(names) == 1:
            return self.market(names[0])
        if name is None or name not in names:
            problem = "several markets" if name is None else f"no market {name!r}"
            raise UserError(f"{self.root} has {problem}. Choose with --market: {', '.join(names)}.")
        return self.market(name)

    def choose_markets(self, name: str | None) -> list[MarketFolder]:
        """The published market of that name or, given none, all of them."""
        every = [] if name else [self.market(each) for each in self.published_markets()]
        return every or [self.choose_market(name)]

    def source_of(self, market: str) -> str | None:
        file = self.market(market).source_file
        if not file.exists():
            return None
        record = json.loads(file.read_bytes())
        return str(self.root / record["source"] if record["in_workspace"] else record["source"])

    def record_source(self, market: str, source: str) -> None:
        # A source inside the workspace, such as the demo's, moves with it.
        inside = Path(source).is_relative_to(self.root)
        stored = Path(source).relative_to(self.root).as_posix() if inside else source
        record = {"source": stored, "in_workspace": inside}
        write_text(self.market(market).source_file, json.dumps(record))

    def _format(self) -> int:
        try:
            return int(json.loads(self._stamp.read_bytes())["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{self._stamp} is damaged, or another program's. "
                "Choose another folder with --workspace."
            ) from error
