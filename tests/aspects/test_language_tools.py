import sys
import zipfile

import pytest
from click.testing import CliRunner

from reviews_dag.cli.setup import setup
from reviews_dag.errors import UserError
from reviews_dag.language_tools import download, locations
from reviews_dag.language_tools.parser import load_parser
from reviews_dag.language_tools.wordnet import load_wordnet

WRITE = (
    "import pathlib, sys; file = pathlib.Path(*sys.argv[1:]); "
    "file.parent.mkdir(parents=True); file.touch()"
)
FILES = ("en_core_web_sm/en_core_web_sm-3.8.0/config.cfg", "corpora/wordnet.zip")


@pytest.fixture
def no_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWS_DAG_TOOLS", str(tmp_path))
    monkeypatch.setattr(locations, "find_spec", lambda name: None)
    return tmp_path


@pytest.fixture
def downloaders(no_tools, monkeypatch):
    """Stands a script in for each downloader, so that no test reaches the network."""
    real = download.TOOLS

    def use(script):
        stand_ins = [
            tool._replace(command=lambda folder, f=file: [sys.executable, "-c", script, folder, f])
            for tool, file in zip(real, FILES, strict=True)
        ]
        monkeypatch.setattr(download, "TOOLS", stand_ins)

    return use


def test_setup_downloads_once(downloaders):
    downloaders(WRITE)
    assert CliRunner().invoke(setup, ["--strict"]).exit_code == 0
    assert all(locations.installed_tools().values())
    downloaders("raise SystemExit(1)")
    assert CliRunner().invoke(setup, ["--strict"]).exit_code == 0


def test_a_failed_download_leaves_nothing_and_stops_nothing(downloaders, no_tools):
    downloaders(WRITE + "; sys.exit('ERROR: no route')")
    result = CliRunner().invoke(setup)
    assert result.exit_code == 0
    assert "Could not get WordNet (ERROR: no route)" in result.stderr
    assert not [path for path in no_tools.rglob("*") if path.is_file()]
    assert CliRunner().invoke(setup, ["--strict"]).exit_code != 0


def test_a_stalled_download_is_given_up(downloaders, monkeypatch):
    downloaders("import time; time.sleep(60)")
    monkeypatch.setattr(download, "DOWNLOAD_SECONDS", 0.1)
    assert "took over" in CliRunner().invoke(setup).stderr


@pytest.mark.parametrize("load", [load_parser, load_wordnet])
def test_a_missing_tool_names_the_command_that_gets_it(no_tools, load):
    with pytest.raises(UserError, match="reviews-dag setup"):
        load()


def test_a_run_goes_on_without_the_parser(no_tools, run_stage):
    stage = run_stage(["Great soup."], propagation_words=100)
    assert stage.rows("SELECT term FROM mentions") == [("soup",)]
    assert "reviews-dag setup" in stage.builds["propagate_terms"].notes[0]


def test_wordnet_loads_from_nltks_archive(no_tools):
    files = dict.fromkeys(
        (f"{kind}.{part}" for kind in ("index", "data") for part in ("noun", "verb", "adj", "adv")),
        "",
    )
    files |= {f"{part}.exc": "" for part in ("noun", "verb", "adj", "adv")}
    files["index.noun"] = "soup n 1 0 1 0 00000000\n"
    files["data.noun"] = "00000000 13 n 01 soup 0 000 | something to eat\n"
    (no_tools / "corpora").mkdir()
    with zipfile.ZipFile(no_tools / "corpora" / "wordnet.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"wordnet/{name}", content)
    assert [synset.lexname() for synset in load_wordnet().synsets("soups")] == ["noun.food"]


def test_spacy_understands_the_download_command(tmp_path, monkeypatch):
    from spacy.cli import app
    from typer.testing import CliRunner as SpacyRunner

    pip_calls = []
    monkeypatch.setattr(sys.modules["spacy.cli.download"], "run_command", pip_calls.append)
    assert SpacyRunner().invoke(app, download.TOOLS[0].command(tmp_path)[3:]).exit_code == 0
    [[*options, wheel]] = pip_calls
    assert options[options.index("--target") + 1] == str(tmp_path)
    assert "/en_core_web_sm-3." in wheel
