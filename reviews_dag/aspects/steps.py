"""The steps of the aspects stage."""

from pathlib import Path

from reviews_dag.aspects import tables
from reviews_dag.aspects.edit_files import (
    aspect_label_files,
    chosen_encoder,
    sentence_label_files,
    vocabulary_file,
    wants_adaptation,
)
from reviews_dag.aspects.vocabulary import WORD_LISTS
from reviews_dag.config import Market
from reviews_dag.language_tools.locations import installed_tools
from reviews_dag.steps import Step

# What a step declares in order to call `extractors.market_extractor`, with `watch_extractor`.
EXTRACTOR_INPUTS = ("profile", "finetuned_extractor", "propagated_terms")
EXTRACTOR_OPTIONS = ("aspects.extractor",)

_WEIGHTS = Path(__file__).with_name("neural") / "weights"


def watch_extractor(market: Market, edits: Path) -> object:
    return WORD_LISTS, _WEIGHTS if market.aspects.extractor == "neural" else None


def _watch_finetuning(market: Market, edits: Path) -> object:
    return aspect_label_files(edits), chosen_encoder(edits), watch_extractor(market, edits)


def _watch_adaptation(market: Market, edits: Path) -> object:
    wanted = wants_adaptation(market.aspects.adapt_sentiment, edits)
    return wanted and (sentence_label_files(edits), watch_extractor(market, edits))


STEPS = (
    Step(
        "finetune_extractor",
        "aspects",
        "reviews_dag.aspects.finetuning:finetune_extractor",
        (tables.FINETUNED_EXTRACTOR, tables.FINETUNING_METRICS),
        inputs=("profile",),
        options=EXTRACTOR_OPTIONS,
        watch=_watch_finetuning,
    ),
    Step(
        "propagate_terms",
        "aspects",
        "reviews_dag.aspects.propagation.propagate:propagate_terms",
        (tables.PROPAGATED_TERMS,),
        inputs=("profile", "reviews"),
        options=(*EXTRACTOR_OPTIONS, "aspects.propagation_words"),
        watch=lambda market, edits: (WORD_LISTS, installed_tools()["parser"]),
        slow=True,
    ),
    Step(
        "extract_mentions",
        "aspects",
        "reviews_dag.aspects.extract:extract_mentions",
        (tables.REVIEW_LANGUAGES, tables.EXTRACTED_SENTENCES, tables.EXTRACTED_MENTIONS),
        inputs=(*EXTRACTOR_INPUTS, "reviews"),
        options=EXTRACTOR_OPTIONS,
        watch=watch_extractor,
    ),
    Step(
        "build_vocabulary",
        "aspects",
        "reviews_dag.aspects.market_vocabulary:build_vocabulary",
        (tables.VOCABULARY,),
        inputs=("profile", "reviews", "extracted_mentions", "propagated_terms"),
        options=("aspects.most_aspects",),
        watch=lambda market, edits: (WORD_LISTS, vocabulary_file(edits)),
    ),
    Step(
        "name_aspects",
        "aspects",
        "reviews_dag.aspects.naming:name_aspects",
        (tables.MENTIONS,),
        inputs=("profile", "reviews", "extracted_mentions", "vocabulary"),
        watch=lambda market, edits: WORD_LISTS,
    ),
    Step(
        "profile_items",
        "aspects",
        "reviews_dag.aspects.naming:profile_items",
        (tables.ITEM_ASPECTS,),
        inputs=("reviews", "entities", "mentions", "vocabulary"),
    ),
    Step(
        "adapt_sentiment",
        "aspects",
        "reviews_dag.aspects.adaptation.adapt:adapt_sentiment",
        (tables.SENTENCE_MODEL, tables.ADAPTATION_METRICS),
        inputs=(*EXTRACTOR_INPUTS, "reviews", "extracted_sentences"),
        options=(*EXTRACTOR_OPTIONS, "aspects.star_weight"),
        watch=_watch_adaptation,
        slow=True,
    ),
    Step(
        "score_sentences",
        "aspects",
        "reviews_dag.aspects.adaptation.adapt:score_sentences",
        (tables.SENTENCES,),
        inputs=("reviews", "extracted_sentences", "sentence_model"),
    ),
    Step(
        "check_aspect_ratings",
        "aspects",
        "reviews_dag.aspects.rating_check:check_aspect_ratings",
        (tables.ASPECT_RATING_METRICS,),
        inputs=("reviews", "aspect_ratings", "mentions", "vocabulary"),
        slow=True,
    ),
)
