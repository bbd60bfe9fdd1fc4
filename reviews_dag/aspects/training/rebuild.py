"""Rebuilds the shipped model in steps. A step whose result is in the work folder is skipped."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import torch

from reviews_dag.aspects.neural.scores import Scorer
from reviews_dag.aspects.neural.student import StudentScorer
from reviews_dag.aspects.neural.tagging import tag_texts
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.training.corpus import Corpus, admitted, build_corpus
from reviews_dag.aspects.training.distillation import distil
from reviews_dag.aspects.training.encoder import Description, EncoderTagger
from reviews_dag.aspects.training.export import export_student
from reviews_dag.aspects.training.generation import write_sentences
from reviews_dag.aspects.training.labels import LabelledSentence
from reviews_dag.aspects.training.pool import Pool, pool_labels
from reviews_dag.aspects.training.public_sets import SERVED_CONVENTIONS, Sentences
from reviews_dag.aspects.training.scoring import score_extraction
from reviews_dag.domains import Domain
from reviews_dag.progress import say

Texts = Iterable[tuple[Domain, str]]

# Most is written for the domains that have no real reviews at hand.
_PASSAGES: dict[Domain, int] = {
    "laptops": 122_880,
    "movies": 81_920,
    "restaurants": 40_960,
    "products": 40_960,
    "beauty": 32_768,
}
# How often an epoch shows a set: more for the small ones whose convention is served.
_REPEATS = {"semeval14_restaurants": 2, "semeval14_laptops": 2, "model_labelled": 4}


@dataclass(frozen=True)
class Recipe:
    """`scale` multiplies every count of steps and passages; below 1 it gives a quick trial."""

    encoder: str = "FacebookAI/roberta-base"
    writer: str = "openai-community/gpt2"
    scale: float = 1.0
    seed: int = 0
    development_percent: int = 6
    writer_steps: int = 700
    teacher_steps: int = 4000
    teacher_batch: int = 96
    student_steps: int = 12_000
    student_batch_words: int = 32_768

    def scaled(self, count: int) -> int:
        return max(1, round(self.scale * count))


@dataclass
class Rebuild:
    labels: Path
    folder: Path
    recipe: Recipe

    def run(self, reviews: Callable[[], Texts]) -> Path:
        """Returns the folder of the student. `reviews` yields real reviews with their domain."""
        self.step("reviews.parquet", lambda path: self.split_reviews(reviews(), path))
        self.step("written.parquet", self.write_sentences)
        self.step("teacher", self.train_teacher)
        self.step("student", self.train_student)
        self.step("scores.json", self.score_both)
        return self.folder / "student"

    def step(self, name: str, make: Callable[[Path], None]) -> None:
        result, unfinished = self.folder / name, self.folder / f"unfinished-{name}"
        if result.exists():
            say(f"{name}: kept from an earlier run")
            return
        say(f"{name}: building")
        self.folder.mkdir(parents=True, exist_ok=True)
        make(unfinished)
        unfinished.rename(result)

    @cached_property
    def pool(self) -> Pool:
        return pool_labels(self.labels, self.recipe.development_percent)

    @cached_property
    def corpus(self) -> Corpus:
        unlabelled = (
            row
            for name in ("reviews.parquet", "written.parquet")
            for row in zip(*pq.read_table(self.folder / name).to_pydict().values(), strict=True)
        )
        return build_corpus(self.pool, unlabelled, self.recipe.seed)

    def split_reviews(self, reviews: Texts, path: Path) -> None:
        self._save(((d, text[a:b]) for d, text in reviews for a, b in split_sentences(text)), path)

    def write_sentences(self, path: Path) -> None:
        recipe = self.recipe
        examples = {
            domain: list(dict.fromkeys(s.text for s in self._training() if s.domain == domain))
            for domain in _PASSAGES
        }
        passages = {domain: recipe.scaled(count) for domain, count in _PASSAGES.items()}
        steps = recipe.scaled(recipe.writer_steps)
        written = write_sentences(recipe.writer, examples, passages, steps, recipe.seed)
        self._save(((domain, text) for domain, texts in written.items() for text in texts), path)

    def train_teacher(self, path: Path) -> None:
        recipe, sentences = self.recipe, list(self._training())
        torch.manual_seed(recipe.seed)
        conventions = sorted({sentence.convention for sentence in sentences})
        description = Description(conventions, SERVED_CONVENTIONS)
        teacher = EncoderTagger(recipe.encoder, description)
        steps = recipe.scaled(recipe.teacher_steps)
        teacher.fit(sentences, steps, recipe.teacher_batch, 5e-5, recipe.seed)
        teacher.save(path)

    def train_student(self, path: Path) -> None:
        recipe, words = self.recipe, self.corpus.words
        teacher = EncoderTagger.load(self.folder / "teacher")
        steps = recipe.scaled(recipe.student_steps)
        student = distil(teacher, self.corpus, steps, recipe.student_batch_words, recipe.seed)
        provenance = {
            "recipe": asdict(recipe),
            "labelled_sentences_digest": self.pool.digest,
            "distilled_sentences": len(words.leads),
            "distilled_words": len(words.ids) - len(words.leads),
        }
        export_student(student, path, provenance)

    def score_both(self, path: Path) -> None:
        scorers: dict[str, Scorer] = {
            "teacher": EncoderTagger.load(self.folder / "teacher"),
            "student": StudentScorer(self.folder / "student", threads=1),
        }
        splits = {"development": self.pool.development, "test": self.pool.test}
        scores = {
            model: {split: score_sets(scorer, sets) for split, sets in splits.items()}
            for model, scorer in scorers.items()
        }
        path.write_text(json.dumps(scores, indent=1) + "\n")

    def _training(self) -> Iterator[LabelledSentence]:
        for name, sentences in self.pool.train.items():
            yield from sentences * _REPEATS.get(name, 1)

    def _save(self, sentences: Texts, path: Path) -> None:
        rows = list(admitted(self.pool, sentences))
        columns = {"domain": [domain for domain, _ in rows], "text": [text for _, text in rows]}
        pq.write_table(pa.table(columns), path, compression="zstd", compression_level=9)


def score_sets(scorer: Scorer, sets: dict[str, Sentences]) -> dict[str, dict[str, float]]:
    scores = {}
    for name, sentences in sets.items():
        # The model-labelled set spans several domains, and is no measure of quality anyway.
        if sentences and name != "model_labelled":
            extraction = tag_texts([s.text for s in sentences], sentences[0].domain, scorer)
            measures = score_extraction(extraction, sentences)
            scores[name] = {measure: round(value, 1) for measure, value in measures.items()}
    return scores
