"""The vocabulary baseline and Double Propagation on the SemEval-14 and ASTE test sets.

Double Propagation learns from the training sentences, without their labels.
"""

from tabulate import tabulate

from benchmarks.measure import data_folder, measure
from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.extraction import Extractor
from reviews_dag.aspects.propagation.extractor import PropagationExtractor
from reviews_dag.aspects.propagation.learning import Propagated, propagate_texts
from reviews_dag.aspects.training.public_sets import PUBLIC_SETS
from reviews_dag.aspects.training.scoring import score

SETS = {"semeval14_restaurants": "aste_14res", "semeval14_laptops": "aste_14lap"}


def main() -> None:
    labels = data_folder() / "labels"
    rows = []
    for terms_name, triplets_name in SETS.items():
        terms, triplets = PUBLIC_SETS[terms_name], PUBLIC_SETS[triplets_name]
        learnt = propagate_texts([s.text for s in terms.read(labels, terms.train)], terms.domain)
        extractors: dict[str, Extractor] = {
            "vocabulary": VocabularyExtractor(),
            "no propagation": PropagationExtractor(Propagated({}, {})),
            "Double Propagation": PropagationExtractor(learnt),
        }
        sentences, with_opinions = (
            terms.read(labels, terms.test),
            triplets.read(labels, triplets.test),
        )
        words = sum(len(sentence.text.split()) for sentence in sentences)
        for name, extractor in extractors.items():
            triplet_score = score(extractor, with_opinions)["triplets"]
            with measure() as cost:
                scores = score(extractor, sentences)
            rows.append(
                {
                    "domain": terms.domain,
                    "extractor": name,
                    "terms": scores["terms"],
                    "with polarity": scores["terms_with_polarity"],
                    "triplets": triplet_score,
                    "words a CPU second": round(words / cost.cpu_seconds),
                }
            )
        print(f"{terms.domain}: {len(learnt.targets)} targets, {len(learnt.opinions)} new opinions")
    print(tabulate(rows, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
