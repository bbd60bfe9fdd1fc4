"""Fills the templates. Whatever comes from the data is escaped unless a template says otherwise."""

import base64
import hashlib
import re
from datetime import date
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from reviews_dag.report.steps import STATIC, TEMPLATES

_MISSING = "–"
_PORTALS = {name.lower(): name for name in ("Amazon", "MovieLens", "TripAdvisor", "Yelp")}


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def static_file(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def script_hash(script: str) -> str:
    """How a content security policy names the inline scripts that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def number(value: float | str | None) -> str:
    """A count with separators, a measure to three significant digits, or text as it is."""
    if value is None:
        return _MISSING
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value == round(value) or abs(value) >= 100 else f"{value:.3g}"


def percent(share: float | None, digits: int = 0) -> str:
    """Never rounds some to none, or nearly all to all."""
    if share is None:
        return _MISSING
    least = 10 ** -(digits + 2)
    if 0 < share < least / 2:
        return f"<{least:.{digits}%}"
    if 1 - least / 2 <= share < 1:
        return f">{1 - least:.{digits}%}"
    return f"{share:.{digits}%}"


def p_value(value: float | None) -> str:
    if value is None:
        return _MISSING
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%B %Y}"


def words(name: str) -> str:
    """An identifier as the start of a sentence."""
    return name[:1].upper() + name[1:].replace("_", " ")


def portal(name: str) -> str:
    """A portal's name as its owner spells it."""
    return _PORTALS.get(name, name)


def prose(sentence: str) -> Markup:
    """A step's sentence, escaped, with what stands in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for format_ in (number, percent, p_value, day, words, portal, prose):
        environment.filters[format_.__name__] = format_
    environment.globals["static_file"] = static_file
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
