"""The MILPS sweep on SPOT's Yelp sentences, with stars from a market of a finished workspace.

Folds are by review. The encoder starts at random and gets no prior from an extractor, so that the
only sentiment labels it sees are those counted in each row.
"""

import argparse
import random
from collections.abc import Sequence

from tabulate import tabulate

from benchmarks.measure import data_folder, measure
from reviews_dag.aspects.adaptation.milps import Sentence, StarredReview, fit_milps
from reviews_dag.aspects.adaptation.scoring import classes_of, sentence_metrics
from reviews_dag.aspects.adaptation.starred import starred_reviews
from reviews_dag.aspects.extraction import Extractor
from reviews_dag.aspects.named_extractors import named_extractor
from reviews_dag.aspects.options import AspectsOptions
from reviews_dag.aspects.passages import judge_passages
from reviews_dag.progress import track
from reviews_dag.storage.snapshot import Snapshot

STAR_WEIGHTS = (0.0, 0.25, 0.5, 0.75)
LABEL_COUNTS = (7, 74, 737)
FOLDS = 4

Labelled = list[tuple[Sentence, int]]


def spot_folds(seed: int) -> list[Labelled]:
    text = (data_folder() / "labels/spot/spot-yelp13-sent.txt").read_text(encoding="utf-8")
    reviews = [block.splitlines()[1:] for block in text.strip().split("\n\n")]
    random.Random(seed).shuffle(reviews)
    return [
        [
            # SPOT is tokenized, and the market's reviews are not.
            (Sentence(line[2:].replace(" n't", "n't").replace(" '", "'")), "-0+".index(line[0]) - 1)
            for review in reviews[fold::FOLDS]
            for line in review
        ]
        for fold in range(FOLDS)
    ]


def cross_validate(
    reviews: Sequence[StarredReview], folds: list[Labelled], weight: float, count: int, seed: int
) -> dict[str, float]:
    """Metrics over all folds' held-out sentences. Smaller sets of labels lie within larger ones."""
    scores: list[float] = []
    without_labels = None if count else fit_milps(reviews, seed=seed)
    for held_out in folds:
        others = [pair for fold in folds if fold is not held_out for pair in fold]
        labelled = random.Random(seed).sample(others, len(others))[:count]
        assert len(labelled) == count
        model = without_labels or fit_milps(reviews, labelled, weight, seed)
        scores += model.scores([sentence for sentence, _ in held_out]).tolist()
    labels = [label for fold in folds for _, label in fold]
    return sentence_metrics(labels, classes_of(scores), scores)


def with_priors(extractor: Extractor | None, sentences: Sequence[Sentence]) -> list[Sentence]:
    texts = [sentence.text for sentence in sentences]
    if extractor is None:
        return [Sentence(text) for text in texts]
    verdicts = judge_passages(extractor.extract(texts, "restaurants").sentences, len(texts))
    return [Sentence(text, verdict.score) for text, verdict in zip(texts, verdicts, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    parser.add_argument("--market", default="restaurants")
    parser.add_argument("--reviews-per-star", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--prior",
        choices=["neural", "vocabulary"],
        help="Instead of the sweep, adapt this extractor with the default star weight.",
    )
    arguments = parser.parse_args()
    extractor = named_extractor(arguments.prior) if arguments.prior else None
    with Snapshot(arguments.workspace, arguments.market) as market:
        sample = starred_reviews(market.db, arguments.seed, arguments.reviews_per_star)
    reviews = [StarredReview(with_priors(extractor, r.sentences), r.stars) for r in sample]
    folds = [
        list(zip(with_priors(extractor, [s for s, _ in fold]), [y for _, y in fold], strict=True))
        for fold in spot_folds(arguments.seed)
    ]
    rows: list[dict[str, object]] = []
    if extractor:
        priors, labels = zip(*((s.prior, y) for fold in folds for s, y in fold), strict=True)
        unadapted = sentence_metrics(labels, classes_of(priors), priors)
        rows.append({"labels": "not adapted", "star weight": None, **unadapted})
    weights = (AspectsOptions().star_weight,) if extractor else STAR_WEIGHTS
    # Without labels every weight above 0 gives MIL, and so does a weight of 1 with any labels.
    cells = [(1.0, 0), *((weight, count) for count in LABEL_COUNTS for weight in weights)]
    with measure() as cost:
        for weight, count in track(cells, "sweep"):
            metrics = cross_validate(reviews, folds, weight, count, arguments.seed)
            rows.append({"labels": count, "star weight": weight, **metrics})
    print(tabulate(rows, "keys", "github", floatfmt=".2f"))
    print(f"{len(reviews):,} reviews, {sum(map(len, folds)):,} sentences; {cost}")


if __name__ == "__main__":
    main()
