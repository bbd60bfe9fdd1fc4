"""Contracts of the aspects stage's outputs."""

from reviews_dag.aspects.extraction import POLARITIES
from reviews_dag.contracts import Column, Folder, Reference, Rule, Table
from reviews_dag.shared_tables import METRICS, TUNING_ROWS

TRAINING_REVIEWS = f"(FROM reviews WHERE {TUNING_ROWS})"

_REVIEW_KEY = ("portal", "review_id")
_OF_A_REVIEW = (Reference(_REVIEW_KEY, "reviews"),)
_REVIEW = (
    Column("portal", "VARCHAR", "The review's portal."),
    Column("review_id", "VARCHAR", "The review's id."),
)
_KIND = Column("kind", "VARCHAR", "What is named.", one_of=("aspect", "context"))
_SENTENCE_INDEX = Column(
    "sentence_index", "INTEGER", "The sentence's place in its review, from 0.", between=(0, None)
)


def _offsets(prefix: str, what: str, nullable: bool = False) -> tuple[Column, Column]:
    return (
        Column(
            f"{prefix}start",
            "INTEGER",
            f"Characters of reviews.text before {what}.",
            nullable,
            (0, None),
        ),
        Column(f"{prefix}end", "INTEGER", f"Where {what} ends, exclusive.", nullable, (1, None)),
    )


def _score(name: str, description: str, nullable: bool = False) -> Column:
    return Column(name, "FLOAT", description, nullable, (-1, 1))


def _count(name: str, description: str) -> Column:
    return Column(name, "BIGINT", description, between=(0, None))


def _inside_sentence(table: str) -> Rule:
    return Rule(
        "offsets",
        "Each term and opinion is as long as its span, and lies inside its sentence.",
        f"""
        FROM {table}
        WHERE length(term) IS DISTINCT FROM "end" - start
            OR length(opinion) IS DISTINCT FROM opinion_end - opinion_start
            OR least(start, opinion_start) < sentence_start
            OR greatest("end", opinion_end) > sentence_end
        """,
    )


REVIEW_LANGUAGES = Table(
    "review_languages",
    "One row per review with text. Only English ones have sentences and mentions.",
    (
        *_REVIEW,
        Column("language", "VARCHAR", "`en`, unless the text is clearly in another language."),
    ),
    key=_REVIEW_KEY,
    references=_OF_A_REVIEW,
)

EXTRACTED_SENTENCES = Table(
    "extracted_sentences",
    "One row per sentence as the extractor judged it, without having seen any stars.",
    (
        *_REVIEW,
        _SENTENCE_INDEX,
        *_offsets("", "the sentence"),
        Column("sentiment", "VARCHAR", "The sentence's sentiment.", one_of=POLARITIES),
        _score("score", "The same from -1 to 1."),
    ),
    rules=(
        Rule("offsets", "No sentence is empty.", 'FROM extracted_sentences WHERE "end" <= start'),
    ),
)

SENTENCES = Table(
    "sentences",
    "One row per sentence of an English review.",
    (
        *EXTRACTED_SENTENCES.columns,
        Column(
            "learned_from_stars",
            "BOOLEAN",
            "Whether sentiment and score come from a model adapted on this market's stars. They "
            "must then not be used to explain stars.",
        ),
        _score("extractor_score", "The extractor's score, which never learned from stars."),
        _score("adapted_score", "The adapted model's score, if one was trained.", nullable=True),
    ),
    key=(*_REVIEW_KEY, "sentence_index"),
    references=_OF_A_REVIEW,
)

EXTRACTED_MENTIONS = Table(
    "extracted_mentions",
    "One row per mention as the extractor found it, before the vocabulary is applied.",
    (
        *_REVIEW,
        _KIND,
        Column("term", "VARCHAR", "The words as written; null for an implicit aspect.", True),
        Column("category", "VARCHAR", "The coarse level of the vocabulary."),
        Column("polarity", "VARCHAR", "The sentiment towards it.", one_of=POLARITIES),
        Column("opinion", "VARCHAR", "The words that carry the sentiment, if any.", True),
        _SENTENCE_INDEX,
        *_offsets("", "the term", nullable=True),
        *_offsets("opinion_", "the opinion", nullable=True),
        *_offsets("sentence_", "the sentence"),
    ),
    rules=(_inside_sentence("extracted_mentions"),),
)

MENTIONS = Table(
    "mentions",
    "One row per aspect or context mention. No model behind it has learned from stars.",
    (
        *EXTRACTED_MENTIONS.columns,
        Column("aspect", "VARCHAR", "The vocabulary's fine aspect or context, if any.", True),
    ),
    references=(*_OF_A_REVIEW, Reference(("kind", "aspect"), "vocabulary")),
    rules=(_inside_sentence("mentions"),),
)

VOCABULARY = Table(
    "vocabulary",
    "One row per fine aspect or context: built in, grown from training reviews, or the user's.",
    (
        _KIND,
        Column("aspect", "VARCHAR", "Its name, as advice uses it."),
        Column("category", "VARCHAR", "The category that it falls under."),
        Column("terms", "VARCHAR[]", "Its terms; plurals and longer phrases match too."),
        Column("user_controls", "BOOLEAN", "Whether a user can choose it, as with a dish."),
        Column("management_controls", "BOOLEAN", "Whether the management can change it."),
        Column(
            "origin",
            "VARCHAR",
            "Where the row comes from; `user` if the user added or changed it.",
            one_of=("built-in", "grown", "user"),
        ),
        Column(
            "added_terms",
            "VARCHAR[]",
            "Terms that only the user lists. They are searched for, whatever the extractor tags.",
        ),
        Column("category_edited", "BOOLEAN", "Whether the user's category overrides mentions'."),
    ),
    key=("kind", "aspect"),
)

PROPAGATED_TERMS = Table(
    "propagated_terms",
    "One row per target or new opinion word that Double Propagation found in a training sample.",
    (
        Column("role", "VARCHAR", "What was found.", one_of=("target", "opinion")),
        Column("term", "VARCHAR", "The word or phrase, in lower case."),
        Column("reviews", "BIGINT", "Sampled reviews with the target.", True, (1, None)),
        Column("score", "DOUBLE", "The opinion word's polarity.", True, (-1, 1)),
    ),
    key=("role", "term"),
)

ITEM_ASPECTS = Table(
    "item_aspects",
    "One row per item and fine aspect, over all its reviews, those on linked portals too.",
    (
        Column("portal", "VARCHAR", "The item's portal."),
        Column("item_id", "VARCHAR", "The item's id."),
        Column("aspect", "VARCHAR", "The fine aspect."),
        _count("mentions", "Its mentions."),
        _count("positive", "The positive ones."),
        _count("negative", "The negative ones."),
    ),
    key=("portal", "item_id", "aspect"),
    references=(Reference(("portal", "item_id"), "entities"), Reference(("aspect",), "vocabulary")),
    rules=(
        Rule(
            "counts",
            "Positive and negative mentions are no more than all mentions.",
            "FROM item_aspects WHERE positive + negative > mentions",
        ),
    ),
)

FINETUNED_EXTRACTOR = Folder(
    "finetuned_extractor",
    "An encoder fine-tuned on the user's aspect labels; empty unless it beat the shipped model.",
)
SENTENCE_MODEL = Folder(
    "sentence_model",
    "The MIL or MILPS model of sentence sentiment; empty unless adaptation is on.",
    files=("weights.safetensors", "features.json"),
)

FINETUNING_METRICS = METRICS.part(
    "finetuning_metrics", "One row per score of an extractor on the user's held-out aspect labels."
)
ADAPTATION_METRICS = METRICS.part(
    "adaptation_metrics", "One row per score of a model on the user's held-out labelled sentences."
)
ASPECT_RATING_METRICS = METRICS.part(
    "aspect_rating_metrics",
    "One row per correlation, across items, with the reviewers' own ratings of an aspect.",
)
