"""Rewrites the reference part of three pages from the code: `python -m docs.generate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
import tomlkit
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from reviews_dag.catalog import all_steps
from reviews_dag.cli.main import program
from reviews_dag.config import Market
from reviews_dag.contracts import Column, Output, Table
from reviews_dag.settings import Settings

MARKER = "<!-- The rest is written by `python -m docs.generate`. -->\n"


def pages() -> dict[Path, str]:
    references = {
        "configuration.md": [*_section("settings", Settings), *_section("markets.NAME", Market)],
        "tables.md": list(_tables()),
        "commands.md": list(_commands(program, None)),
    }
    written = {}
    for name, lines in references.items():
        page = Path(__file__).with_name(name)
        introduction = page.read_text(encoding="utf-8").partition(MARKER)[0]
        written[page] = introduction + MARKER + "\n".join(["", *lines])
    return written


def _section(title: str, model: type[BaseModel]) -> Iterator[str]:
    rows, nested = [], []
    for name, field in model.model_fields.items():
        name = field.alias or name
        if model is Market and name in ("name", "settings"):
            continue
        kinds = (field.annotation, *get_args(field.annotation))
        inner = [k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)]
        if inner:
            each = ".NAME" if get_origin(field.annotation) is dict else ""
            nested += _section(f"{title}.{name}{each}", inner[0])
        else:
            meaning = f"{field.description}{_choices(field.annotation)}"
            rows.append(_row(f"`{name}`", _default(field), meaning))
    if rows:
        yield from [f"## `[{title}]`", "", "| Option | Default | Meaning |", "|---|---|---|"]
        yield from [*rows, ""]
    yield from nested


def _choices(annotation: object) -> str:
    for kind in (annotation, *get_args(annotation)):
        if get_origin(kind) is Literal:
            return " One of " + ", ".join(f"`{choice}`" for choice in get_args(kind)) + "."
    return ""


def _default(field: FieldInfo) -> str:
    if field.default_factory or field.is_required() or field.default in (None, ()):
        return ""
    return f"`{tomlkit.item(field.default).as_string()}`"


def _tables() -> Iterator[str]:
    stage = None
    for step in all_steps():
        if step.stage != stage:
            stage = step.stage
            yield from [f"## {stage.capitalize()}", ""]
        for output in step.outputs:
            yield from _output(output)


def _output(output: Output) -> Iterator[str]:
    yield from [f"### `{output.name}`", "", output.description]
    checks = list(output.checks)
    if not isinstance(output, Table):
        yield from ["A folder of files.", ""]
    elif output.part_of and output.part_of != output.name:
        yield from [f"Part of [`{output.part_of}`](#{output.part_of}), with its columns.", ""]
    else:
        if output.key:
            yield "Key: " + ", ".join(f"`{name}`" for name in output.key) + "."
        yield from ["", "| Column | Type | Meaning |", "|---|---|---|"]
        yield from [*map(_column, output.columns), ""]
    named = [*(output.rules if isinstance(output, Table) else ()), *checks]
    if named:
        yield from [*(f"- Check `{check.name}`: {check.description}" for check in named), ""]


def _column(column: Column) -> str:
    values = ", ".join(f"`{value}`" for value in column.one_of or ())
    meaning = column.description + (f" One of {values}." if values else "")
    return _row(f"`{column.name}`", column.type + (", or null" if column.nullable else ""), meaning)


def _commands(command: click.Command, parent: click.Context | None) -> Iterator[str]:
    name = command.name if parent else "reviews-dag"
    context = click.Context(command, parent, name, terminal_width=96, **command.context_settings)
    if isinstance(command, click.Group):
        for _, member in sorted(command.commands.items()):
            yield from _commands(member, context)
    else:
        title = context.command_path.removeprefix("reviews-dag ")
        yield from [f"## `{title}`", "", "```text", command.get_help(context), "```", ""]


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
