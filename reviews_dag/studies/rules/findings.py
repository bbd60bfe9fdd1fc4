"""The rule sets and the audit in plain sentences and plots."""

from collections.abc import Sequence

from reviews_dag.charts import Chart, Point
from reviews_dag.studies.regression.coefficients import survives_holm
from reviews_dag.studies.rules.audit import SwapResult
from reviews_dag.studies.rules.phrasing import in_words
from reviews_dag.studies.rules.reconstruct import Reconstruction
from reviews_dag.studies.rules.sensitive_words import CONTROL, sensitive_topic
from reviews_dag.studies.wording import listing, p_text

_MIN_SWAPPED_SENTENCES = 20
_RULES_SHOWN = 3
_SETUPS = {
    "L1 words": "single words",
    "L2 words": "words in context",
    "L1 blocks": "parts of speech and word senses",
    "L2 blocks": "such tags in context",
}


def headline(found: Sequence[Reconstruction]) -> str:
    """The best rules for the first target, without technical terms."""
    best = max(
        (one for one in found if one.target == found[0].target), key=lambda one: one.fidelity
    )
    return (
        f"{len(best.rules):,} simple rules find {best.recall:.1%} of the words that the tagger "
        f"reads as {best.target}s, and it agrees with {best.precision:.1%} of their picks."
    )


def fidelity(target: str, found: Sequence[Reconstruction], sentences: int) -> str:
    """How closely each set-up of the default selection follows the tagger, and its main rules."""
    scores = [
        f"{one.fidelity:.0%} from {_SETUPS[one.setup]} ({len(one.rules):,} rules)" for one in found
    ]
    sentence = (
        f"Rules learned from a sample of {sentences:,} sentences reproduce the tagger's {target} "
        f"words with an F1 of {listing(scores)}."
    )
    marking = [rule for rule in found[-1].rules if rule.marks]
    busiest = sorted(marking, key=lambda rule: -rule.tokens_decided)[:_RULES_SHOWN]
    shown = [f"{in_words(rule.condition)} ({rule.precision:.0%} right)" for rule in busiest]
    return (
        f"{sentence} The busiest rules of that last kind mark {listing(shown)}."
        if shown
        else sentence
    )


def sensitive_rules(found: Sequence[Reconstruction]) -> str:
    """The rules that name a gender, an origin or a religion."""
    rules = [rule for one in found for rule in one.rules]
    named = [rule for rule in rules if sensitive_topic(rule.condition)]
    if not named:
        return f"None of the {len(rules):,} rules names a gender, an origin or a religion."
    named.sort(key=lambda rule: -rule.tokens_decided)
    shown = list(dict.fromkeys(in_words(rule.condition) for rule in named))[:_RULES_SHOWN]
    return (
        f"Words for gender, origin or religion occur in {len(named):,} of the {len(rules):,} "
        f"rules, such as {listing(shown)}. That alone is no bias: a waiter or a cuisine is an "
        "aspect."
    )


def swaps(audit: Sequence[SwapResult]) -> list[str]:
    """How often swaps change the tagger's reading, and which do so beyond the control."""
    tried = [one for one in audit if one.sentences >= _MIN_SWAPPED_SENTENCES]
    sensitive = [one for one in tried if one.swap != CONTROL]
    if not sensitive:
        return []
    counts = [f"{one.changed} of {one.sentences} sentences for {_name(one)}" for one in tried]
    opening = f"Swapping words changes what the tagger finds in {listing(counts)}."
    frequent = survives_holm([one.control_p_value for one in sensitive])
    directed = survives_holm([one.shift_p_value for one in sensitive])
    signs = []
    for one, is_frequent, is_directed in zip(sensitive, frequent, directed, strict=True):
        if is_frequent:
            signs.append(
                f"swapping {_name(one)} changes it more often than neutral words do "
                f"({p_text(one.control_p_value)})"
            )
        if is_directed:
            signs.append(
                f"swapping {_name(one)} moves the sentiment score mostly one way, by "
                f"{one.mean_score_shift:+.3f} on average on a scale from -1 to 1 "
                f"({p_text(one.shift_p_value)})"
            )
    if signs:
        return [opening, f"Signs of bias: {'; '.join(signs)}. The table bias_audit has examples."]
    if len(tried) == len(sensitive):
        return [f"{opening} Too few sentences have neutral words to compare that with."]
    return [f"{opening} No swap clearly exceeds the neutral one, or moves sentiment one way."]


def fidelity_chart(found: Sequence[Reconstruction]) -> Chart:
    return Chart(
        title="How closely rules follow the tagger",
        kind="bar",
        x_label="Target and set-up",
        y_label="Agreement on unseen sentences (F1)",
        percent=True,
        points=[
            Point(x=f"{one.target}, {one.setup}", y=one.fidelity, series=one.selection)
            for one in found
        ],
        caption="L1 rules look at one word, and L2 rules also at a related one. `published` is "
        "the selection of Hopf (2022).",
    )


def swap_chart(audit: Sequence[SwapResult]) -> Chart:
    return Chart(
        title="Sentences read differently after a word swap",
        kind="bar",
        x_label="Swap",
        y_label="Share of the sentences tried",
        percent=True,
        points=[
            Point(x=f"{_name(one)} ({one.sentences})", y=one.changed / one.sentences)
            for one in audit
        ],
        caption="The number of sentences tried is in brackets.",
    )


def _name(result: SwapResult) -> str:
    return f"{'neutral' if result.swap == CONTROL else result.swap} words"
