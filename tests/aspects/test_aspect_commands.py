import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from reviews_dag import pipeline
from reviews_dag.aspects.edit_files import DEFAULT_ENCODER, chosen_encoder
from reviews_dag.cli.main import program
from reviews_dag.errors import UserError
from reviews_dag.synthetic import dumps
from reviews_dag.synthetic.market import SyntheticMarket

STAGES = ["standardize", "link", "integrate", "aspects"]


def call(*arguments, stdin=None):
    return CliRunner().invoke(
        program, list(map(str, arguments)), stdin, {"REVIEWS_DAG_TRACEBACK": None}
    )


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout_bytes.splitlines()]


def test_aspects_gives_one_record_a_line_with_exact_offsets():
    lines = [
        "😀 Café: the pizza was great. The waiter was rude.",
        "",
        "La comida es muy buena",
        " ",
    ]
    result = call("aspects", "-", stdin="\r\n".join(lines).encode("utf-8-sig"))
    english, *others = found = records(result)
    assert [record["text"] for record in found] == lines
    assert [(record["sentiment"], record["mentions"]) for record in others] == [(None, [])] * 3
    assert {
        (lines[0][m["start"] : m["end"]], m["category"], m["polarity"])
        for m in english["mentions"]
        if m["term"]
    } >= {
        ("pizza", "food quality", "positive"),
        ("waiter", "service", "negative"),
    }
    assert "reviews of restaurants" in result.stderr
    assert "1 of 4 lines" in result.stderr


@pytest.mark.parametrize("extractor", ["vocabulary", "double_propagation"])
def test_aspects_with_another_extractor(extractor, parser):
    options = ["--extractor", extractor, "--domain", "laptops"]
    [record] = records(call("aspects", "-", *options, stdin="The screen is not good."))
    assert record["sentiment"] == "negative"
    assert [(m["term"], m["category"]) for m in record["mentions"]] == [("screen", "screen/design")]


def test_a_model_folder_is_never_silently_ignored(tmp_path):
    assert "is empty" in call("aspects", "-", "--model", tmp_path).stderr
    both = call("aspects", "-", "--model", tmp_path, "--extractor", "vocabulary")
    assert "neural extractor only" in both.stderr


def test_aspects_answers_a_line_before_the_input_ends():
    command = [Path(sys.executable).with_name("reviews-dag"), "aspects", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"The pizza was great.\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["sentiment"] == "positive"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    root = tmp_path_factory.mktemp("commands")
    dumps.write_yelp(root / "yelp", SyntheticMarket(items=10, users=40, reviews=200))
    (root / "reviews.toml").write_text(
        '[markets.town]\npath = "yelp"\n'
        'aspects = {extractor = "vocabulary", propagation_words = 0}\n'
    )
    pipeline.run(root / "reviews.toml", root / "workspace", STAGES)
    return root / "workspace"


def test_an_edited_vocabulary_is_kept_and_used(workspace):
    file = Path(call("vocabulary", "edit", "--workspace", workspace).stdout.strip())
    edited = file.read_text("utf-8-sig").replace("aspect,service,service", "aspect,crew,service")
    file.write_text(edited, "utf-8")
    call("vocabulary", "edit", "--workspace", workspace)
    outcomes = pipeline.run(workspace.with_name("reviews.toml"), workspace, STAGES)["town"]
    assert file.read_text("utf-8") == edited
    assert (outcomes["extract_mentions"].work, outcomes["name_aspects"].work) == (
        "unchanged",
        "built",
    )
    shown = csv.DictReader(io.StringIO(call("vocabulary", "show", "--workspace", workspace).stdout))
    assert {"crew", "service"} & {row["aspect"] for row in shown} == {"crew"}
    [record] = records(call("aspects", "-", "--workspace", workspace, stdin="The waiter was rude."))
    assert record["mentions"][0]["aspect"] == "crew"


def test_labelling_twice_keeps_the_first_file_and_then_adapts(workspace):
    def label():
        file = Path(call("label", "--count", 9, "--workspace", workspace).stdout.strip())
        return file, {row["sentence"] for row in csv.DictReader(file.open(encoding="utf-8-sig"))}

    (first, some), (second, more) = label(), label()
    assert first != second
    assert len(some | more) == 18
    result = call("adapt", "--workspace", workspace)
    assert "0 labelled sentences are held out" in result.stdout, result.stderr


def test_labels_that_cannot_be_used_do_not_stay_behind(workspace, tmp_path):
    config = workspace.with_name("reviews.toml")
    config.write_text(config.read_text().replace('"vocabulary"', '"neural"'))
    (tmp_path / "few.csv").write_text("text,term,polarity\nGreat soup.,soup,positive\n")
    result = call("finetune", tmp_path / "few.csv", "--encoder", tmp_path, "--workspace", workspace)
    config.write_text(config.read_text().replace('"neural"', '"vocabulary"'))
    assert result.exit_code != 0
    assert "at least 50" in result.stderr
    assert not list(workspace.glob("markets/town/edits/aspect_labels/*"))
    assert chosen_encoder(workspace / "markets/town/edits") == DEFAULT_ENCODER


def test_an_encoders_name_saved_as_utf16_is_explained(tmp_path):
    (tmp_path / "encoder.txt").write_text("roberta-base", "utf-16")
    with pytest.raises(UserError, match="Save it as UTF-8"):
        chosen_encoder(tmp_path)


def test_the_cornac_export_overwrites_nothing(workspace, tmp_path):
    assert call("export-cornac", tmp_path, "--workspace", workspace).exit_code == 0
    assert (tmp_path / "sentiment.txt").stat().st_size
    assert "exists" in call("export-cornac", tmp_path, "--workspace", workspace).stderr
