import shutil

import pytest

from reviews_dag import pipeline
from reviews_dag.errors import UserError
from reviews_dag.sources import load_markets
from reviews_dag.storage.workspace import Workspace


@pytest.mark.parametrize(
    ("file", "name"),
    [("Gift_Cards_5.json.gz", "Gift_Cards_5"), ("my reviews (2).csv", "my_reviews_2_")],
)
def test_a_market_is_named_after_its_file(tmp_path, file, name):
    (tmp_path / file).touch()
    assert [market.name for market in load_markets(tmp_path / file)] == [name]


def test_paths_are_relative_to_the_config_file_even_with_a_byte_order_mark(tmp_path):
    text = '[settings]\ncores = 1\n[markets.a]\npath = "x"\n[markets.b.portals.p]\npath = "y/z"'
    (tmp_path / "reviews.toml").write_text(text, encoding="utf-8-sig")
    first, second = load_markets(tmp_path)
    assert first.locations() == [str(tmp_path / "x")]
    assert second.locations() == [str(tmp_path / "y" / "z")]
    assert second.settings.cores == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[markets.a]\npath = "x"\ndomian = "hotels"', "markets.a.domian: no such option"),
        ('[markets.a]\npath = "x"\ndomain = "cars"', "markets.a.domain: .*'hotels'"),
        ('[markets."../a"]\npath = "x"', "may hold only"),
        ("[markets.a]", "needs a path"),
        ("[markets.a", "not valid TOML"),
        ("[markets]", "lists no market"),
    ],
)
def test_a_wrong_config_names_its_fault(tmp_path, text, cause):
    (tmp_path / "reviews.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_markets(tmp_path)


def test_another_source_for_a_market_is_refused_until_it_is_relocated(cli, finished, tmp_path):
    other = shutil.copytree(finished / "town", tmp_path / "elsewhere" / "town")
    before = Workspace(finished).market("town").manifest()
    assert "comes from" in cli("run", other, "--workspace", finished, ok=False).output
    assert Workspace(finished).market("town").manifest() == before
    cli("relocate", "town", other, "--workspace", finished)
    assert {o.work for o in pipeline.run(other, finished)["town"].values()} == {"unchanged"}


@pytest.mark.parametrize("cause", ["does not exist", "is empty"])
def test_a_source_that_is_gone_or_empty_changes_nothing(cli, finished, contents, cause):
    before = contents(finished)
    shutil.rmtree(finished / "town")
    if cause == "is empty":
        (finished / "town").mkdir()
    assert cause in cli("run", "--workspace", finished, ok=False).output
    assert contents(finished) == before


def test_a_newer_workspace_is_refused(cli, finished):
    (finished / "workspace.json").write_text('{"format": 99}')
    for command in (["run"], ["sql", "SELECT 1"], ["demo"]):
        assert "format 99" in cli(*command, "--workspace", finished, ok=False).output


def test_a_folder_with_the_users_own_report_is_not_taken_over(cli, tmp_path):
    (tmp_path / "report").mkdir()
    assert "not a workspace" in cli("demo", "--workspace", tmp_path, ok=False).output
