"""Drafts a reviews.toml from a survey of the dumps."""

from collections import Counter, defaultdict

import tomlkit

from reviews_dag.domains import Domain
from reviews_dag.standardize.shard_cache import OWN_PORTAL
from reviews_dag.standardize.survey import FileSurvey

_YELP_MARKETS: dict[Domain, str] = {
    "restaurants": "Restaurants",
    "hotels": "Hotels",
    "beauty": "Beauty & Spas",
}
_FILES_LISTED = 12
_PORTAL_OPTIONS = """\
# columns = { rating = "...", item_id = "...", user_id = "...", text = "...", reviewed_at = "..." }
# rating_scale = [1, 10]
# date_order = "day_first"
# encoding = "cp1252\""""
_FILTERS = """\
# cities = ["Philadelphia"]
# since = 2018-01-01
# until = 2021-12-31
# min_reviews_per_user = 5
# min_reviews_per_item = 10"""


def draft_config(name: str, path: str, files: list[FileSurvey]) -> str:
    """One market of that name; or, for a Yelp dump, one for each domain that it covers."""
    categories = sum((file.categories for file in files), Counter[str]())
    domains = [domain for domain, category in _YELP_MARKETS.items() if categories[category]]
    lines = ["# Found:", *map(_comment, describe_files(files))]
    if len(domains) > 1:
        for domain in domains:
            lines += _market(domain, path, files, domain)
    else:
        lines += _market(name, path, files, None)
    return "\n".join(lines) + "\n"


def describe_files(files: list[FileSurvey]) -> list[str]:
    """A line for each kind of file in each portal."""
    groups: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for file in files:
        groups[file.folder, _kind(file)].append(file.name)
    lines = [
        f"{names[0]}{f' and {len(names) - 1:,} more' if len(names) > 1 else ''}: {kind}"
        for (_, kind), names in groups.items()
    ]
    return lines if len(lines) <= _FILES_LISTED else [*lines[:_FILES_LISTED], "and others"]


def _kind(file: FileSurvey) -> str:
    if file.format is None:
        fields = ", ".join(file.fields)[:300]
        return f"{file.problem}; its columns are {fields}" if len(file.fields) > 1 else file.problem
    if file.format.is_set_aside:
        return f"{file.format.name}, not used"
    roles = ", ".join(f"{column} as {role}" for role, column in file.roles.items())
    return f"{file.format.name} ({roles})" if roles else file.format.name


def _market(name: str, path: str, files: list[FileSurvey], domain: Domain | None) -> list[str]:
    table = f"markets.{tomlkit.key(name).as_string()}"
    lines = ["", f"[{table}]", f"path = {tomlkit.string(path).as_string()}"]
    lines.append(f'domain = "{domain}"' if domain else '# domain = "restaurants"')
    for portal in _portals_of_own_tables(files):
        lines += ["", f"[{table}.portals.{tomlkit.key(portal).as_string()}]", _PORTAL_OPTIONS]
    category = f'categories = ["{_YELP_MARKETS[domain]}"]' if domain else '# categories = ["Pizza"]'
    return [*lines, "", f"[{table}.filters]", category, _FILTERS]


def _portals_of_own_tables(files: list[FileSurvey]) -> list[str]:
    """The portals that may need options: those in which no file has a known portal's format."""
    known = {file.folder for file in files if file.format and file.format.portal}
    return sorted(folder or OWN_PORTAL for folder in {file.folder for file in files} - known)


def _comment(text: str) -> str:
    return "#   " + "".join(character if character.isprintable() else " " for character in text)
