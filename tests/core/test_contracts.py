import json

import pyarrow as pa
import pytest

from reviews_dag.catalog import all_outputs, all_steps
from reviews_dag.contracts import Check, Column, Folder, Reference, Rule, Table
from reviews_dag.errors import CheckFailedError, UserError
from reviews_dag.quality.constraints import checks_of
from reviews_dag.steps import Step

SCORES = Table(
    "scores",
    "One row per score.",
    (
        Column("id", "VARCHAR", "Its id."),
        Column("owner", "VARCHAR", "Its owner.", nullable=True),
        Column("score", "DOUBLE", "The score.", between=(0, 5)),
        Column("kind", "VARCHAR", "Its kind.", one_of=("a", "b")),
    ),
    key=("id",),
    references=(Reference(("owner",), "owners"),),
    rules=(Rule("no_threes", "No score is three.", "FROM scores WHERE score = 3"),),
    checks=(Check("few", "There are few."),),
)
MODEL = Folder("model", "A model.", files=("weights", "settings"))
GOOD = {"id": "x", "owner": "ann", "score": 4.0, "kind": "a"}


def copy_rows(build):
    build.write(SCORES, "FROM given")
    build.verdict(SCORES, "few", len(build.db.view("scores")) < 4, "There are four.")


def adopt_rows(build):
    build.adopt(SCORES, build.source("given").iterdir())


def write_half_a_model(build):
    (build.folder(MODEL) / "weights").touch()


@pytest.fixture
def check(run_step, monkeypatch):
    def run(rows, function=copy_rows):
        monkeypatch.setattr("pkgutil.resolve_name", lambda name: function)
        step = Step("score", "train", "here:function", (SCORES, MODEL))
        owners = pa.table({"owner": ["ann"]})
        return run_step(step, {"given": pa.Table.from_pylist(rows), "owners": owners})

    return run


def test_good_rows_pass_and_a_null_reference_is_allowed(check):
    assert len(check([GOOD, GOOD | {"id": "y", "owner": None}]).db.view("scores")) == 2


@pytest.mark.parametrize(
    ("change", "name", "sample"),
    [
        ({"id": "x"}, "key", "id='x'"),
        ({"id": None}, "values", "id is present"),
        ({"score": 5.5}, "values", "score='5.5'"),
        ({"score": -1.0}, "values", "at least 0"),
        ({"score": float("nan")}, "values", "is finite"),
        ({"kind": "c"}, "values", "kind='c'"),
        ({"owner": "bob"}, "references", "owner='bob'"),
        ({"score": 3.0}, "no_threes", "id='y'"),
    ],
)
def test_a_corrupt_row_fails_its_check_and_is_shown(check, change, name, sample):
    with pytest.raises(CheckFailedError, match=f"scores.{name} failed") as failure:
        check([GOOD, GOOD | {"id": "y"} | change])
    assert sample in str(failure.value)


def test_a_verdict_of_the_step_blocks(check):
    with pytest.raises(CheckFailedError, match="There are four"):
        check([GOOD | {"id": name} for name in "abcd"])


def test_adopted_files_must_have_the_contracts_types(check):
    with pytest.raises(CheckFailedError, match=r"(?s)scores\.schema.*score VARCHAR"):
        check([GOOD | {"score": "4"}], adopt_rows)


def test_a_model_must_be_whole(check):
    with pytest.raises(CheckFailedError, match="settings is missing"):
        check([GOOD], write_half_a_model)


def test_the_users_own_suite_is_enforced(check, tmp_path):
    suite = tmp_path / "edits" / "expectations" / "scores.json"
    suite.parent.mkdir(parents=True)
    expectation = {
        "type": "expect_column_values_to_be_between",
        "kwargs": {"column": "score", "min_value": 2},
    }
    suite.write_text(json.dumps({"expectations": [expectation]}))
    check([GOOD])
    with pytest.raises(CheckFailedError, match=r"scores\.json fails.*\[1\.0\]"):
        check([GOOD | {"score": 1.0}])
    suite.write_text("{")
    with pytest.raises(UserError, match="not a Great Expectations suite"):
        check([GOOD])


def test_steps_read_only_earlier_outputs_and_names_are_unique():
    seen = set()
    for step in all_steps():
        assert set(step.inputs) <= seen, step.name
        assert not seen & {output.name for output in step.outputs}, step.name
        seen |= {output.name for output in step.outputs}
    assert len({step.name for step in all_steps()}) == len(all_steps())
    for output in all_outputs().values():
        names = [declared.name for declared in checks_of(output)]
        assert len(names) == len(set(names)), output.name
