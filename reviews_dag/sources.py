"""Turns what the user points at (a dump, a folder or a reviews.toml) into markets."""

import re
import tomllib
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.section import Section
from reviews_dag.settings import Settings

Model = TypeVar("Model", bound=BaseModel)

CONFIG_FILE = "reviews.toml"
_MARKET_NAME = re.compile(r"\w[\w.-]{0,99}")
_FILE_ENDINGS = re.compile(r"(\.[A-Za-z][A-Za-z0-9]{0,6})+$")


class _ConfigFile(Section):
    settings: Settings = Settings()
    markets: dict[str, dict[str, object]]


def is_remote(location: str) -> bool:
    return location.startswith("s3://")


def resolve_source(source: str | Path) -> str:
    """One spelling for one source. A folder that holds a reviews.toml means that file."""
    if is_remote(str(source)):
        return str(source).rstrip("/")
    path = Path(source).expanduser().resolve()
    return str(path / CONFIG_FILE if (path / CONFIG_FILE).is_file() else path)


def load_markets(source: str | Path) -> list[Market]:
    location = resolve_source(source)
    if is_remote(location):
        return [Market(name=_name_after(PurePosixPath(location).name), path=location)]
    path = Path(location)
    if not path.exists():
        raise UserError(f"{path} does not exist. Nothing was changed.")
    if path.suffix.lower() == ".toml":
        return _read_config(path)
    return [Market(name=_name_after(path.name, is_file=path.is_file()), path=location)]


def _name_after(file_name: str, is_file: bool = True) -> str:
    stem = _FILE_ENDINGS.sub("", file_name) if is_file else file_name
    return re.sub(r"[^\w.-]+", "_", stem).lstrip(".-")[:100] or "market"


def _read_config(path: Path) -> list[Market]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}") from error
    config = _validate(_ConfigFile, document, path, ())
    if not config.markets:
        raise UserError(f"{path} lists no market. Add a [markets.NAME] table with a path.")
    if len({name.casefold() for name in config.markets}) < len(config.markets):
        raise UserError(f"{path}: market names must differ by more than letter case.")
    return [_market(name, table, config.settings, path) for name, table in config.markets.items()]


def _market(name: str, table: dict[str, object], settings: Settings, path: Path) -> Market:
    if not _MARKET_NAME.fullmatch(name):
        raise UserError(f"{path}: the market name {name!r} may hold only letters, digits, . _ -")
    if misplaced := sorted(table.keys() & {"name", "settings"}):
        raise UserError(f"{path}: markets.{name}.{misplaced[0]} is not an option of a market.")
    market = _validate(
        Market, {**table, "name": name, "settings": settings}, path, ("markets", name)
    )
    if not market.locations():
        raise UserError(f"{path}: markets.{name} needs a path, or portals that have one.")
    return market.relocated(
        lambda place: (
            place if is_remote(place) else str((path.parent / Path(place).expanduser()).resolve())
        )
    )


def _validate(model: type[Model], data: object, path: Path, within: tuple[str, ...]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [
            ".".join(map(str, (*within, *problem["loc"])))
            + ": "
            + ("no such option" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in error.errors()
        ]
        raise UserError(f"{path}: " + "; ".join(problems)) from error
