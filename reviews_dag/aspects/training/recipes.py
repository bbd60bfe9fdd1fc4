"""How much to train, and from which pretrained models."""

from dataclasses import dataclass, replace
from typing import Self

from reviews_dag.domains import DOMAINS, Domain

_SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LARGE_ENCODER = "FacebookAI/roberta-base"


@dataclass(frozen=True)
class TeacherRecipe:
    """`steps` on all label sets, then `focus_steps` on those whose convention is served."""

    encoder: str
    steps: int
    focus_steps: int
    batch_sentences: int
    learning_rate: float


@dataclass(frozen=True)
class WriterRecipe:
    """A language model, and how many passages it writes for each domain."""

    model: str
    steps: int
    passages: dict[Domain, int]


@dataclass(frozen=True)
class StudentRecipe:
    """The student starts as the BERT `start`, or else as its first teacher, and is pruned until
    it has `heads` attention heads and `neurons` feed-forward neurons in all."""

    start: str | None
    heads: int
    neurons: int
    steps: int
    batch_words: int
    learning_rate: float
    tune_embeddings: bool


@dataclass(frozen=True)
class Recipe:
    teachers: tuple[TeacherRecipe, ...]
    writer: WriterRecipe | None
    student: StudentRecipe
    real_sentences: dict[Domain, int]
    development_percent: int = 6
    seed: int = 0

    def scaled(self, scale: float) -> Self:
        """With every count of steps and sentences multiplied."""

        def times(count: int) -> int:
            return max(1, round(scale * count))

        def each(counts: dict[Domain, int]) -> dict[Domain, int]:
            return {domain: times(count) for domain, count in counts.items()}

        writer, student = self.writer, self.student
        return replace(
            self,
            teachers=tuple(
                replace(teacher, steps=times(teacher.steps), focus_steps=times(teacher.focus_steps))
                for teacher in self.teachers
            ),
            writer=writer
            and WriterRecipe(writer.model, times(writer.steps), each(writer.passages)),
            student=replace(student, steps=times(student.steps)),
            real_sentences=each(self.real_sentences),
        )


RECIPES = {
    "cpu": Recipe(
        # A CPU can train only the small one long enough to learn the rarer labels. The large one
        # is the better judge of sentiment.
        (
            TeacherRecipe(
                _SMALL_ENCODER, steps=3400, focus_steps=1400, batch_sentences=32, learning_rate=2e-4
            ),
            TeacherRecipe(
                _LARGE_ENCODER, steps=1350, focus_steps=450, batch_sentences=32, learning_rate=6e-5
            ),
        ),
        writer=None,
        student=StudentRecipe(
            start=None,
            heads=40,
            neurons=3328,
            steps=8000,
            batch_words=1024,
            learning_rate=4e-4,
            tune_embeddings=False,
        ),
        real_sentences={**dict.fromkeys(DOMAINS, 8000), "restaurants": 32_000},
    ),
    "gpu": Recipe(
        (
            TeacherRecipe(
                _LARGE_ENCODER, steps=4000, focus_steps=500, batch_sentences=96, learning_rate=5e-5
            ),
        ),
        # Most is written for the domains that have no real reviews at hand.
        WriterRecipe(
            "openai-community/gpt2",
            steps=700,
            passages={
                "laptops": 120_000,
                "movies": 80_000,
                "restaurants": 40_000,
                "products": 40_000,
                "beauty": 30_000,
            },
        ),
        StudentRecipe(
            start=_SMALL_ENCODER,
            heads=28,
            neurons=2048,
            steps=12_000,
            batch_words=24_576,
            learning_rate=1e-3,
            tune_embeddings=True,
        ),
        real_sentences=dict.fromkeys(DOMAINS, 700_000),
    ),
}
