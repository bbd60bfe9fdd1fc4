from datetime import datetime

import duckdb
import pyarrow as pa
import pytest
import vl_convert
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from reviews_dag.charts import Chart, Point
from reviews_dag.report import aspects, links
from reviews_dag.report.outline import headlines, sections
from reviews_dag.report.rendering import number, percent, prose, render
from reviews_dag.storage.workspace import Workspace


@pytest.fixture
def database(schemas):
    def holding(**tables):
        db = duckdb.connect()
        for name, rows in tables.items():
            db.register(name, pa.Table.from_pylist(rows, schemas[name]))
        return db

    return holding


def test_aspects_over_time_count_opinions_and_omit_thin_periods(database):
    said = {2020: (30, 10, 40), 2021: (10, 30, 0), 2022: (20, 20, 0), 2023: (40, 0, 0)}
    said[2024] = (5, 5, 50)
    reviews, mentions = [], []
    for year, counts in said.items():
        review = {"portal": "yelp", "review_id": str(year)}
        reviews.append(review | {"reviewed_at": datetime(year, 6, 1)})
        topic = review | {"kind": "aspect", "category": "food", "aspect": "soup"}
        for polarity, count in zip(("positive", "negative", "neutral"), counts, strict=True):
            mentions += [topic | {"polarity": polarity}] * count
    overview = aspects.overview(database(reviews=reviews, mentions=mentions))
    assert overview.aspects == [
        {"aspect": "soup", "mentions": 260, "positive": 105, "negative": 65}
    ]
    assert [(point.x[:4], point.y) for point in overview.charts[0].points] == [
        ("2020", 0.75),
        ("2021", 0.25),
        ("2022", 0.5),
        ("2023", 1.0),
    ]


def test_the_doubtful_links_are_those_of_lowest_score(database):
    pairs = [
        {"left_portal": "a", "left_id": name, "right_portal": "b", "right_id": name, "score": score}
        for name, score in {"sure": 0.99, "weak": 0.55, "fair": 0.8}.items()
    ]
    evidence = [pairs[1] | {"attribute": name, "left_value": "x"} for name in ("city", "name")]
    weak, fair = links.doubtful_links(database(links=pairs, link_evidence=evidence), 2)
    assert (weak["left_id"], fair["left_id"]) == ("weak", "fair")
    assert [row["attribute"] for row in weak["evidence"]] == ["name", "city"]


def test_a_result_kept_from_older_data_shows_its_date(laptops):
    manifest = Workspace(laptops / "workspace").market("laptops").manifest()
    manifest.steps["stars_study"].built_at = datetime(2020, 3, 4)
    manifest.steps["stars_study"].findings = ["Service matters."]
    manifest.confirmed["stars_study"] = {"reviews": "newer"}
    outline = sections(manifest)
    assert [section.key for section in headlines(outline) if section.kept] == ["stars_study"]
    page = render("sections/stars_study.html", section=outline["stars_study"], estimates=[])
    assert "dates from 4 March 2020" in page


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (percent(0.001), "<1%"),
        (percent(0.999), ">99%"),
        (percent(1.0), "100%"),
        (percent(0.1234, 1), "12.3%"),
        (number(1234567), "1,234,567"),
        (number(0.93456), "0.935"),
        (number(None), "–"),
    ],
)
def test_numbers_read_as_they_should(shown, expected):
    assert shown == expected


@given(st.text(alphabet="<>&`'\"ab/ "))
def test_a_sentence_gains_no_markup_but_code(sentence):
    bare = str(prose(sentence)).replace("<code>", "`").replace("</code>", "`")
    assert "<" not in bare
    assert Markup(bare).unescape() == sentence


@pytest.mark.parametrize(
    ("kind", "positions", "interval"),
    [
        ("bar", ["a", "b"], "mark-rule"),
        ("dot", ["a", "b"], "mark-rule"),
        ("scatter", [1.5, 2], "mark-rule"),
        ("line", ["2020-01-01", "2021-01-01"], "mark-area"),
    ],
)
def test_every_kind_of_chart_draws_its_series_and_intervals(kind, positions, interval):
    points = [
        Point(x=x, y=0.5, low=0.4, high=0.6, series=series)
        for x in positions
        for series in ("Ours", "Theirs")
    ]
    chart = Chart(title="T", kind=kind, x_label="X", y_label="Y", points=points, percent=True)
    drawn = vl_convert.vegalite_to_svg(chart.to_vega_lite())
    assert f"{interval} role-mark" in drawn
    assert all(f">{text}<" in drawn for text in ("Ours", "Theirs", "60%"))
