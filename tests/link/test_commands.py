import csv
import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.link import f1_score, load_set, without_matches
from reviews_dag.cli import link as commands
from reviews_dag.errors import UserError
from reviews_dag.link.linker import link_tables
from reviews_dag.pipeline import run
from reviews_dag.storage.snapshot import Snapshot


def invoke(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def pairs_in(text):
    return {(row["left_id"], row["right_id"]) for row in csv.DictReader(io.StringIO(text))}


def label_as(path, gold):
    """Fill in a sample as a person who knows the truth would."""
    sample = pd.read_csv(path, dtype=str, keep_default_na=False)
    pairs = zip(sample.left_id.str.lstrip("'"), sample.right_id, strict=True)
    sample.assign(label=["yes" if pair in gold else "no" for pair in pairs]).to_csv(
        path, index=False
    )


@pytest.fixture
def files(tmp_path, places):
    paths = [tmp_path / "market" / portal / "items.csv" for portal in ("a", "b")]
    for path, rows in zip(paths, (places.left, places.right), strict=True):
        path.parent.mkdir(parents=True)
        rows.to_pandas().to_csv(path, index=False)
    return paths


def test_two_files_are_linked_sampled_and_corrected(files, places, id_pairs, tmp_path):
    gold, sample = id_pairs(places.gold), tmp_path / "sample.csv"
    result = invoke(commands.link, *files, "--sample", sample)
    assert result.stdout.startswith("left_id,right_id,score\n")
    assert len(pairs_in(result.stdout) ^ gold) <= 3
    label_as(sample, gold)
    result = invoke(commands.link, *files, "--labels", sample)
    assert pairs_in(result.stdout) == gold
    assert "95% interval" in result.stderr
    with pytest.raises(UserError, match="may hold your labels"):
        invoke(commands.link, *files, "--sample", sample)


def test_a_link_is_explained(tmp_path):
    (tmp_path / "a.csv").write_text("id,name,phone\n1,Blue Heron,212-555-0142\n")
    (tmp_path / "b.csv").write_text("zagat_key,Restaurant,tel\n7,The Blue Heron,(212) 555 0142\n")
    lines = invoke(commands.link, tmp_path / "a.csv", tmp_path / "b.csv", "--explain").stdout
    heading, _, name, other_name, phone, _ = lines.splitlines()
    assert heading.startswith("left:1 and right:7: linked")
    assert name.split()[:2] == ["name", "1.00"]
    assert other_name.strip() == "The Blue Heron"
    assert phone.split()[:3] == ["phone", "1.00", "+6.0"]


def test_a_nested_dump_is_standardized_first(tmp_path):
    place = {
        "name": "Blue Heron",
        "address": "5 Elm St",
        "city": "Reno",
        "attributes": {"WiFi": "no"},
    }
    (tmp_path / "business.json").write_text(json.dumps({"business_id": "y1", **place}) + "\n")
    (tmp_path / "b.csv").write_text("id,name,addr\n7,Blue Heron,5 Elm Street\n")
    result = invoke(commands.link, tmp_path / "business.json", tmp_path / "b.csv")
    assert pairs_in(result.stdout) == {("y1", "7")}


def test_labels_in_a_workspace_survive_reruns(files, places, id_pairs, tmp_path):
    gold, sample = id_pairs(places.gold), tmp_path / "sample.csv"
    source, workspace = tmp_path / "market", tmp_path / "workspace"
    run(source, workspace, ["standardize", "link"])
    invoke(commands.link_sample, sample, "--workspace", workspace)
    label_as(sample, gold)
    assert "precision" in invoke(commands.link_labels, sample, "--workspace", workspace).stdout
    left, right = max(gold)
    (fix := tmp_path / "fix.csv").write_text(f"left_id,right_id,label\n{left},{right},0\n")
    invoke(commands.link_labels, fix, "--workspace", workspace)
    run(source, workspace, ["standardize", "link"])
    with Snapshot(workspace) as market:
        assert id_pairs(market.table("links")) == gold - {(left, right)}
        assert "recall" in market.table("metrics")["metric"].to_pylist()
    assert (
        "not linked (a label"
        in invoke(commands.link_explain, right, "--workspace", workspace).stdout
    )
    fix.write_text("left_id,right_id,label\n1.2E+07,x,1\n")
    with pytest.raises(UserError, match="unknown item"):
        invoke(commands.link_labels, fix, "--workspace", workspace)


@pytest.mark.parametrize(("name", "least"), [("osm_fsq_pit", 92), ("abt_buy", 95)])
def test_public_sets_link_well_and_their_disjoint_halves_hardly(shared_data, name, least):
    left, right, gold = load_set(shared_data / "linkage" / name)
    assert f1_score(link_tables(left, right).to_pandas(), gold) > least
    halves = without_matches(left, right, gold)
    assert len(link_tables(*halves)) < 0.02 * len(halves[0])
