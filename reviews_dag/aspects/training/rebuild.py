"""Rebuilds the shipped model in steps. A step whose result is in the work folder is skipped."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import torch
from safetensors.torch import load_file, save_file

from reviews_dag.aspects.neural.scores import Scorer
from reviews_dag.aspects.neural.student import StudentScorer
from reviews_dag.aspects.neural.tagging import tag_texts
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.training.corpus import Corpus, admitted, build_corpus
from reviews_dag.aspects.training.distillation import Lesson, distil, teacher_states
from reviews_dag.aspects.training.encoder import Description, EncoderTagger
from reviews_dag.aspects.training.export import export_student
from reviews_dag.aspects.training.generation import write_sentences
from reviews_dag.aspects.training.labels import LabelledSentence
from reviews_dag.aspects.training.model_labels import judged_sets
from reviews_dag.aspects.training.pool import Pool, pool_labels
from reviews_dag.aspects.training.public_sets import (
    SERVED_CONVENTIONS,
    Sentences,
    follows_served_convention,
)
from reviews_dag.aspects.training.recipes import Recipe, TeacherRecipe
from reviews_dag.aspects.training.scoring import score_extraction
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError
from reviews_dag.progress import say

Texts = Iterable[tuple[Domain, str]]

# How often an epoch shows a set: more for the small ones whose convention is served.
_REPEATS = {
    "semeval14_restaurants": 4,
    "semeval14_laptops": 4,
    "model_mentions": 4,
    "model_judged_restaurants": 2,
    "model_written_movies": 2,
}
# The teacher ends on the served conventions alone.
_FOCUS_REPEATS = {"semeval14_restaurants": 8, "semeval14_laptops": 8, "model_mentions": 8}


@dataclass
class Rebuild:
    labels: Path
    folder: Path
    recipe: Recipe

    def run(self, reviews: Callable[[], Texts]) -> Path:
        """Returns the folder of the student. `reviews` yields real reviews with their domain."""
        recipe = json.dumps(asdict(self.recipe), indent=1)
        self.step("recipe.json", lambda path: path.write_text(recipe))
        if (self.folder / "recipe.json").read_text() != recipe:
            raise UserError(f"{self.folder} was begun with another recipe. Name a new folder.")
        self.step("reviews.parquet", lambda path: self.split_reviews(reviews(), path))
        self.step("written.parquet", self.write_sentences)
        for name in self.teachers:
            self.step(name, partial(self.train_teacher, name))
            self.step(f"{name}.safetensors", partial(self.run_teacher, name))
        self.step("student", self.train_student)
        self.step("scores.json", self.score_all)
        return self.folder / "student"

    def step(self, name: str, make: Callable[[Path], object]) -> None:
        result, unfinished = self.folder / name, self.folder / f"unfinished-{name}"
        if result.exists():
            say(f"{name}: kept from an earlier run")
            return
        say(f"{name}: building")
        self.folder.mkdir(parents=True, exist_ok=True)
        make(unfinished)
        unfinished.rename(result)

    @property
    def teachers(self) -> dict[str, TeacherRecipe]:
        return {f"teacher-{n}": recipe for n, recipe in enumerate(self.recipe.teachers, start=1)}

    @cached_property
    def fixed_pool(self) -> Pool:
        """The labelled sentences that are the same in any workspace."""
        return pool_labels(self.labels, self.recipe.development_percent)

    @cached_property
    def pool(self) -> Pool:
        judged = judged_sets(self._load("reviews.parquet"))
        return self.fixed_pool.adding(judged, self.recipe.development_percent)

    @cached_property
    def corpus(self) -> Corpus:
        unlabelled = chain(self._load("reviews.parquet"), self._load("written.parquet"))
        return build_corpus(self.pool, unlabelled, self.recipe.seed)

    def split_reviews(self, reviews: Texts, path: Path) -> None:
        sentences: dict[Domain, list[str]] = defaultdict(list)
        for domain, text in reviews:
            if len(sentences[domain]) < self.recipe.real_sentences[domain]:
                sentences[domain] += (text[start:end] for start, end in split_sentences(text))
        self._save(sentences, path)

    def write_sentences(self, path: Path) -> None:
        examples: dict[Domain, list[str]] = defaultdict(list)
        for domain, text in dict.fromkeys((s.domain, s.text) for s in self._training({})):
            examples[domain].append(text)
        writer = self.recipe.writer
        self._save(write_sentences(writer, examples, self.recipe.seed) if writer else {}, path)

    def train_teacher(self, name: str, path: Path) -> None:
        recipe, seed = self.teachers[name], self.recipe.seed
        pooled = list(self._training(_REPEATS))
        focus = [s for s in self._training(_FOCUS_REPEATS) if follows_served_convention(s)]
        conventions = sorted({sentence.convention for sentence in pooled})
        torch.manual_seed(seed)
        teacher = EncoderTagger(recipe.encoder, Description(conventions, SERVED_CONVENTIONS))
        for sentences, steps in ((pooled, recipe.steps), (focus, recipe.focus_steps)):
            teacher.fit(sentences, steps, recipe.batch_sentences, recipe.learning_rate, seed)
        teacher.save(path)

    def run_teacher(self, name: str, path: Path) -> None:
        teacher = EncoderTagger.load(self.folder / name)
        states = teacher_states(teacher, self.corpus, self.recipe.student.batch_words)
        save_file({"states": states}, path)

    def train_student(self, path: Path) -> None:
        recipe, words = self.recipe, self.corpus.words
        folders = [self.folder / name for name in self.teachers]
        lessons = [
            Lesson(EncoderTagger.load(folder).heads, load_file(f"{folder}.safetensors")["states"])
            for folder in folders
        ]
        start = recipe.student.start or folders[0]
        student = distil(lessons, start, self.corpus, recipe.student, recipe.seed)
        provenance = {
            "recipe": asdict(recipe),
            "labelled_sentences_digest": self.fixed_pool.digest,
            "distilled_sentences": len(words.leads),
            "distilled_words": len(words.ids) - len(words.leads),
        }
        export_student(student, path, provenance)

    def score_all(self, path: Path) -> None:
        scorers: dict[str, Scorer] = {"student": StudentScorer(self.folder / "student", threads=1)}
        for name in self.teachers:
            scorers[name] = teacher = EncoderTagger.load(self.folder / name)
            teacher.scoring_batch_words = self.recipe.student.batch_words
        splits = {"development": self.pool.development, "test": self.pool.test}
        scores = {
            model: {split: score_sets(scorer, sets) for split, sets in splits.items()}
            for model, scorer in scorers.items()
        }
        path.write_text(json.dumps(scores, indent=1) + "\n")

    def _training(self, repeats: dict[str, int]) -> Iterator[LabelledSentence]:
        for name, sentences in self.pool.train.items():
            yield from sentences * repeats.get(name, 1)

    def _load(self, name: str) -> Texts:
        return zip(*pq.read_table(self.folder / name).to_pydict().values(), strict=True)

    def _save(self, sentences: dict[Domain, list[str]], path: Path) -> None:
        offered = ((domain, text) for domain, texts in sentences.items() for text in texts)
        rows = list(admitted(self.fixed_pool, offered))
        columns = {"domain": [domain for domain, _ in rows], "text": [text for _, text in rows]}
        pq.write_table(pa.table(columns), path, compression="zstd", compression_level=9)


def score_sets(scorer: Scorer, sets: dict[str, Sentences]) -> dict[str, dict[str, float]]:
    scores = {}
    for name, sentences in sets.items():
        # This one set spans several domains, and has a handful of development sentences.
        if sentences and name != "model_mentions":
            extraction = tag_texts([s.text for s in sentences], sentences[0].domain, scorer)
            measures = score_extraction(extraction, sentences)
            scores[name] = {measure: round(value, 1) for measure, value in measures.items()}
    return scores
