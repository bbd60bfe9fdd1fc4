"""Standardizes generated Yelp JSON lines beside pandas, which only converts them to Parquet.

    python -m benchmarks.standardize --reviews 700000

Each contender runs in a fresh process. "work" starts once its libraries are imported, and
"process" includes Python's start and those imports.
"""

import gzip
import importlib
import json
import shutil
import subprocess
import sys
import tempfile
import zlib
from dataclasses import asdict
from pathlib import Path

import click

from benchmarks.measure import Cost, measure

_REVIEWS_PER_BUSINESS = 46  # As in the 2022 Yelp Open Dataset.
_REVIEWS_PER_USER = 3.5
_PANDAS_CHUNK_ROWS = 50_000
_LIBRARIES = {
    "pandas": ("pandas", "pyarrow.parquet"),
    "reviews-dag": ("great_expectations", "reviews_dag.pipeline", "reviews_dag.standardize.stage"),
}


def convert_with_pandas(dumps: Path, output: Path) -> None:
    import pandas as pd

    output.mkdir(exist_ok=True)
    for dump in sorted(dumps.glob("*.json")):
        for number, chunk in enumerate(
            pd.read_json(dump, lines=True, chunksize=_PANDAS_CHUNK_ROWS)
        ):
            chunk.to_parquet(output / f"{dump.stem}-{number}.parquet")


def standardize(dumps: Path, output: Path) -> None:
    from reviews_dag.pipeline import run

    run(dumps, output, ["standardize"])


def in_fresh_process(contender: str, dumps: Path, output: Path) -> tuple[Cost, Cost]:
    """The cost of the work, and of the whole process."""
    command = [sys.executable, "-m", "benchmarks.standardize", "--only", contender, dumps, output]
    with measure() as process:
        done = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE)
    return Cost(**json.loads(done.stdout)), process


def use_real_texts(dump: Path, sample: Path) -> None:
    """Real text has accents and escapes, and compresses less. The id keeps each text distinct."""
    import msgspec

    with gzip.open(sample) as lines:
        texts = [msgspec.json.decode(line)["text"] for line in lines]
    rewritten = dump.with_suffix(".new")
    with dump.open("rb") as source, rewritten.open("wb") as target:
        for review in map(msgspec.json.decode, source):
            text = texts[zlib.crc32(review["review_id"].encode()) % len(texts)]
            review["text"] = f"{review['review_id']} {text}"
            target.write(msgspec.json.encode(review) + b"\n")
    rewritten.replace(dump)


def compare(reviews: int, texts: Path | None, memory_mb: int, scratch: Path) -> None:
    from reviews_dag.storage.snapshot import Snapshot
    from reviews_dag.synthetic.dumps import write_new_reviews, write_yelp
    from reviews_dag.synthetic.market import SyntheticMarket

    market = SyntheticMarket(
        items=reviews // _REVIEWS_PER_BUSINESS,
        users=int(reviews / _REVIEWS_PER_USER),
        reviews=reviews,
    )
    dumps, output = scratch / "yelp", scratch / "output"
    truth = write_yelp(dumps, market)
    config = f'settings.memory_mb = {memory_mb}\nmarkets.yelp.path = "."\n'
    (dumps / "reviews.toml").write_text(config, encoding="utf-8")
    if texts:
        use_real_texts(truth.path, texts)
    print(f"{reviews:,} reviews, {truth.path.stat().st_size / 2**20:,.0f} MB")
    costs = {}
    for contender in _LIBRARIES:
        shutil.rmtree(output, ignore_errors=True)
        work, process = costs[contender] = in_fresh_process(contender, dumps, output)
        print(f"{contender:12} work: {work}; process: {process}")
    for span, peer, own in zip(("work", "process"), *costs.values(), strict=True):
        wall, cpu = peer.wall_seconds / own.wall_seconds, peer.cpu_seconds / own.cpu_seconds
        print(f"{span}: {wall:.2f} times as fast as pandas by the clock, {cpu:.2f} in CPU seconds")

    with Snapshot(output) as snapshot:
        (counts,) = snapshot.db.sql("SELECT sum(reviews), sum(rejects) FROM dump_files").fetchall()
    print(f"kept and rejected: {counts}; planted: {truth.reviews, truth.repeated + truth.invalid}")
    write_new_reviews(dumps, market, reviews // 100)
    print(f"with 1% new  work: {in_fresh_process('reviews-dag', dumps, output)[0]}")


@click.command()
@click.option("--reviews", default=700_000, show_default=True)
@click.option("--texts", type=Path, help="Gzipped Yelp reviews, whose texts to use.")
@click.option("--memory-mb", default=2000, show_default=True, help="The setting of that name.")
@click.option("--only", type=(str, Path, Path), hidden=True)
def main(
    reviews: int, texts: Path | None, memory_mb: int, only: tuple[str, Path, Path] | None
) -> None:
    if only is None:
        with tempfile.TemporaryDirectory() as scratch:
            compare(reviews, texts, memory_mb, Path(scratch))
        return
    contender, dumps, output = only
    for library in _LIBRARIES[contender]:
        importlib.import_module(library)
    with measure() as cost:
        (convert_with_pandas if contender == "pandas" else standardize)(dumps, output)
    print(json.dumps(asdict(cost)))


if __name__ == "__main__":
    main()
