"""The manual's references are current, its links lead somewhere, and its examples run."""

import re
import shlex
from pathlib import Path

import click
import pytest

from docs.generate import pages
from reviews_dag.cli.main import program
from reviews_dag.sources import load_markets

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    script = "\n".join(blocks(page, "(?:sh|bash)")).replace("\\\n", " ")
    # A quoted argument may run over several lines.
    calls = re.findall(r'^reviews-dag (?:"[^"]*"|[^"\n])*', script, re.MULTILINE)
    words = [shlex.split(call, comments=True) for call in calls]
    return [w[1 : next((n for n, x in enumerate(w) if x in ("|", ">", "<")), None)] for w in words]


def test_the_generated_references_are_current():
    for page, text in pages().items():
        assert page.read_text() == text, "run python -m docs.generate"


@every_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@every_page
def test_documented_commands_and_options_exist(page):
    for words in commands(page):
        command = program
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        known = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}


def test_the_example_configuration_loads(tmp_path):
    (tmp_path / "reviews.toml").write_text(blocks(ROOT / "docs/configuration.md", "toml")[0])
    assert [market.name for market in load_markets(tmp_path)] == ["restaurants", "gift_cards"]
