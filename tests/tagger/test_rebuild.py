import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from reviews_dag.aspects.neural.student import StudentScorer, word_pieces
from reviews_dag.aspects.neural.words import split_words
from reviews_dag.aspects.training import rebuild
from reviews_dag.aspects.training.corpus import Corpus
from reviews_dag.aspects.training.distillation import Lesson, distil, teacher_states
from reviews_dag.aspects.training.encoder import Description, EncoderTagger
from reviews_dag.aspects.training.export import export_student
from reviews_dag.aspects.training.labels import Label, LabelledSentence, Layer
from reviews_dag.aspects.training.pool import Pool
from reviews_dag.aspects.training.public_sets import SERVED_CONVENTIONS
from reviews_dag.aspects.training.recipes import RECIPES
from reviews_dag.domains import DOMAINS
from reviews_dag.errors import UserError

STUDENT = replace(
    RECIPES["gpu"].student, start=None, heads=1, neurons=32, steps=10, batch_words=100
)


def test_the_exported_graph_computes_what_the_student_does(tiny_encoder, tmp_path):
    teacher = EncoderTagger(tiny_encoder, Description(["any"], dict.fromkeys(DOMAINS, "any")))
    # Longer than the student's table of places and its reach.
    words = split_words(["The CAFÉ was good, we saw 😀 again. " * 14])
    hotels = np.array([DOMAINS.index("hotels")])
    corpus = Corpus(words, hotels, np.array([1]), [])
    lesson = Lesson(teacher.heads, teacher_states(teacher, corpus, 100))
    student = distil([lesson], tiny_encoder, corpus, STUDENT, seed=0)
    (block,) = student.network.blocks
    assert (len(block.distance_bias), len(block.widen.weight)) == (1, 32)
    export_student(student, tmp_path, {})

    exported = StudentScorer(tmp_path, threads=1).score(words, "hotels")
    pieces = torch.from_numpy(word_pieces(student.tokenizer, words.distinct)[words.ids])
    with torch.no_grad():
        exact = student.heads(student.network(pieces[None], torch.from_numpy(hotels)))
    for name in ("term", "as_opinion", "sentiment"):
        error = np.abs(getattr(exported, name) - getattr(exact, name)[0].numpy())
        assert error.mean() < 0.06 * exact.as_opinion.std()


def test_a_rebuild_resumes_after_the_step_that_failed(tiny_encoder, tmp_path, monkeypatch):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    tokenizer.save_pretrained(tmp_path / "writer")
    config = GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
    GPT2LMHeadModel(config).save_pretrained(tmp_path / "writer")
    label = Label((4, 7), (12, 16), "price", "positive")
    train = [
        LabelledSentence("the fee was good", domain, (label,), ~Layer.NOTHING, None, convention)
        for domain, convention in SERVED_CONVENTIONS.items()
    ]
    test = [LabelledSentence("We saw the sea.", "hotels", (Label((11, 14)),), Layer.TERMS)]
    monkeypatch.setattr(rebuild, "pool_labels", lambda *_: Pool({"a": train}, {}, {"b": test}))
    recipe = RECIPES["gpu"].scaled(1e-5)
    recipe = replace(
        recipe,
        teachers=2 * (replace(recipe.teachers[0], encoder=str(tiny_encoder)),),
        writer=replace(recipe.writer, model=str(tmp_path / "writer")),
        student=STUDENT,
    )

    def run(reviews, recipe=recipe):
        return rebuild.Rebuild(tmp_path, tmp_path / "work", recipe).run(reviews)

    with monkeypatch.context() as broken, pytest.raises(TypeError):
        broken.setattr(rebuild, "distil", None)
        run(lambda: [("hotels", "WE SAW THE SEA! The bed was bad. The bed was bad.")])
    teacher_written = (tmp_path / "work" / "teacher-2").stat().st_mtime_ns
    student = run(lambda: pytest.fail("The reviews were read again."))

    assert (tmp_path / "work" / "teacher-2").stat().st_mtime_ns == teacher_written
    # Six labelled sentences and one of the review's three: no copy, and no test sentence.
    assert json.loads((student / "model.json").read_text())["distilled_sentences"] == 7
    assert (
        "terms"
        in json.loads((tmp_path / "work" / "scores.json").read_text())["student"]["test"]["b"]
    )
    with pytest.raises(UserError, match="another recipe"):
        run(list, replace(recipe, seed=1))
