"""The whole run through `reviews-dag run`: from nothing, with 1% new reviews, and with none."""

import argparse
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from benchmarks.measure import Cost, measure
from reviews_dag.storage.manifest import StepResult
from reviews_dag.storage.workspace import Workspace
from reviews_dag.synthetic import dumps
from reviews_dag.synthetic.market import SyntheticMarket


def timed_run(title: str, source: Path, workspace: Path) -> Cost:
    folder = Workspace(workspace).market(source.name)
    earlier = {result.fingerprint for result in folder.manifest().steps.values()}
    program = Path(sys.executable).with_name("reviews-dag")
    with measure() as cost:
        subprocess.run([program, "run", source, "--workspace", workspace], check=True)
    stages: dict[str, list[StepResult]] = defaultdict(list)
    for result in folder.manifest().steps.values():
        if result.fingerprint not in earlier:
            stages[result.stage].append(result)
    rows = [
        (stage, sum(r.seconds for r in results), max(r.peak_memory_mb for r in results))
        for stage, results in stages.items()
    ]
    print(f"\n{title}: {cost}")
    print(tabulate(rows, ("Stage", "Seconds", "Peak MB"), "github", floatfmt=".1f"), flush=True)
    return cost


def generated(reviews: int, scratch: Path) -> None:
    market = SyntheticMarket(items=reviews // 100, users=reviews // 6, reviews=reviews)
    source, workspace = scratch / "generated", scratch / "workspace"
    dumps.write_yelp(source / "yelp", market)
    dumps.write_tripadvisor(source / "tripadvisor", market, reviews // 100)
    full = timed_run(f"{reviews:,} generated reviews", source, workspace)
    dumps.write_new_reviews(source / "yelp", market, reviews // 100)
    night = timed_run("1% new", source, workspace)
    wall, cpu = night.wall_seconds / full.wall_seconds, night.cpu_seconds / full.cpu_seconds
    print(f"Share of the full run: {wall:.1%} of its time, {cpu:.1%} of its CPU seconds")
    timed_run("Nothing new", source, workspace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--market", type=Path, help="a real market's folder, instead")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if arguments.market:
            for title in (arguments.market.name, "Nothing new"):
                timed_run(title, arguments.market.resolve(), Path(scratch))
        else:
            generated(arguments.reviews, Path(scratch))


if __name__ == "__main__":
    main()
