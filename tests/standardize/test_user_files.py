"""Files read outside a run: small tables, item files, and the survey that `init` makes."""

import json

import pytest
from click.testing import CliRunner

from reviews_dag.cli.init import init
from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.sources import load_markets
from reviews_dag.standardize.discovery import dump_files
from reviews_dag.standardize.item_file import read_items
from reviews_dag.standardize.user_table import read_user_table


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="file"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize("required", [(), ("user_id", "item_id")])
@pytest.mark.parametrize(
    "content",
    [
        "user_id,item_id\nu,007\nv,\n",
        "\ufeffMy pairs\n\nUser ID;ITEM_ID;\r\n u ;007;\r\n;;\r\nv;;\r\n",
        'user_id, item_id\n"u", "007"\nv, \n',
    ],
)
def test_a_user_table_is_text_however_it_was_saved(saved, content, required):
    assert read_user_table(saved(content), required).to_pydict() == {
        "user_id": ["u", "v"],
        "item_id": ["007", None],
    }


def test_a_user_table_may_have_one_column_or_no_rows(saved):
    assert read_user_table(saved("Term\ncod\nsea bass\n")).to_pydict() == {
        "term": ["cod", "sea bass"]
    }
    assert read_user_table(saved("a,b\n")).to_pydict() == {"a": [], "b": []}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3\n4,5\n", "line 3: wrong number"),
        ("b,c\n1,2\n", "no column a"),
        ("", "no table"),
    ],
)
def test_a_faulty_user_table_is_refused(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_user_table(saved(content), required=("a",))


def test_an_item_file_keeps_every_column(saved):
    content = "id,title,street_address,zip,rating,text,Model No\n01,Inn,1 Elm St,02030,4,Cosy,X1\n"
    items, attributes = read_items(saved(content), portal="left")
    assert items.select(range(5)).to_pylist() == [
        {
            "portal": "left",
            "item_id": "01",
            "name": "Inn",
            "address": "1 Elm St",
            "postal_code": "02030",
        }
    ]
    pairs = zip(*attributes.select(["attribute", "value"]).to_pydict().values(), strict=True)
    assert dict(pairs) == {"model_no": "X1", "rating": "4", "text": "Cosy"}


def test_branches_without_ids_stay_apart(saved):
    items, _ = read_items(saved("name,address\nInn,1 Elm St\nInn,2 Oak St\n"))
    assert len(items) == 2


def test_discovery_skips_what_is_no_dump(saved, tmp_path):
    for name in (
        "x/deep/r",
        "loose",
        "x/.DS_Store",
        "x/r.part",
        "reviews.toml",
        "w/workspace.json",
    ):
        saved("", name)
    (tmp_path / "x" / "loop").symlink_to(tmp_path)
    found = dump_files(Market(name="test", path=str(tmp_path)))
    assert [(dump.name, dump.portal) for dump in found] == [("loose", None), ("x/deep/r", "x")]


def test_init_makes_a_market_for_each_domain_of_a_yelp_dump(saved, tmp_path):
    businesses = [
        {"business_id": str(n), "name": "Inn", "attributes": None, "categories": categories}
        for n, categories in enumerate(["Restaurants, Thai", "Hotels", "Beauty & Spas"])
    ]
    saved("\n".join(map(json.dumps, businesses)))
    assert CliRunner().invoke(init, [str(tmp_path)]).exit_code == 0
    assert [(m.name, m.domain, m.filters.categories, m.path) for m in load_markets(tmp_path)] == [
        ("restaurants", "restaurants", ("Restaurants",), str(tmp_path)),
        ("hotels", "hotels", ("Hotels",), str(tmp_path)),
        ("beauty", "beauty", ("Beauty & Spas",), str(tmp_path)),
    ]


def test_init_shows_unknown_columns_and_never_overwrites(saved, tmp_path):
    saved("Ref,Note\na,4\n", 'my "shop"/ratings\n[x]')
    CliRunner().invoke(init, [str(tmp_path)])
    written = (tmp_path / "reviews.toml").read_text()
    assert "its columns are Ref, Note" in written
    assert list(load_markets(tmp_path)[0].portals) == ['my "shop"']
    assert "exists already" in str(CliRunner().invoke(init, [str(tmp_path)]).exception)
    assert (tmp_path / "reviews.toml").read_text() == written
