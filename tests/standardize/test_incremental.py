import itertools

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviews_dag.standardize.steps import STANDARDIZE

ROW = st.tuples(*map(st.sampled_from, (["", "1", "2"], "uv", "ab", "045", ["Good", "Bad " * 30])))
FILE = st.lists(ROW, min_size=1, max_size=5).map(
    lambda rows: (
        "review_id,user_id,item_id,rating,text\n"
        + "".join(f"{','.join(row)}\n" for row in [*rows, *[("", "w", "a", "3", "")] * 20])
    )
)
HISTORY = st.lists(
    st.dictionaries(st.sampled_from("xyz"), FILE, min_size=1), min_size=2, max_size=3
)
FOLDERS = (f"dumps{number}" for number in itertools.count())


def tables(build):
    return {
        table.name: build.rows(f"FROM {table.name} ORDER BY ALL") for table in STANDARDIZE.outputs
    }


@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(HISTORY)
def test_any_series_of_runs_equals_one_fresh_run(standardize, history):
    folder, present = next(FOLDERS), {}
    for files in history:
        changed = {name: text for name, text in files.items() if present.get(name) != text}
        build = standardize(dict.fromkeys(present.keys() - files.keys()) | changed, folder)
        assert build.figures["Files read"] == len(changed)
        assert len(list(build.cache.iterdir())) == len(files)
        present = files
    fresh = standardize(present, next(FOLDERS))
    assert fresh.figures["Files read"] == len(present)
    assert tables(build) == tables(fresh)


def test_edits_deletions_and_removed_files_carry_through(standardize):
    header = "user_id,item_id,rating,text\n"
    query = "SELECT user_id, text, review_id FROM reviews ORDER BY 1"
    files = {"x": header + "u,a,4,Old\nv,a,4,Gone\n", "y": header + "w,b,4,Gone\n"}
    before = standardize(files).rows(query)
    build = standardize({"x": header + "u,a,2,New\n", "y": None})
    assert build.rows(query) == [("u", "New", before[0][2])]
    assert build.rows("SELECT item_id FROM items") == [("a",)]
