"""The study of rules that reconstruct the tagger, from the mentions to its tables and sentences."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import pyarrow as pa

from reviews_dag.aspects.extractors import market_domain, market_extractor
from reviews_dag.build import Build
from reviews_dag.language_tools.locations import find_parser, find_wordnet
from reviews_dag.language_tools.parser import load_parser
from reviews_dag.studies import tables
from reviews_dag.studies.regression.coefficients import Estimate
from reviews_dag.studies.results import Results
from reviews_dag.studies.rules import findings
from reviews_dag.studies.rules.audit import audit_swaps
from reviews_dag.studies.rules.blocks import Blocks, parse, split_words
from reviews_dag.studies.rules.phrasing import in_words
from reviews_dag.studies.rules.reconstruct import Reconstruction, reconstruct
from reviews_dag.studies.rules.sample import draw_sentences, marked_tokens
from reviews_dag.studies.rules.sensitive_words import sensitive_topic

MIN_SENTENCES = 500
_MIN_MARKED_TOKENS = 100
_DEFAULT_SHARE = 0.05
_DEFAULT_RANGE = (1500, 20_000)
# Words for origin and religion are rare, so the audit looks through more sentences than are parsed.
_AUDIT_POOL = 50_000


def study_rules(build: Build) -> None:
    usual = int(_DEFAULT_SHARE * len(build.db.table("sentences")))
    size = build.market.studies.rule_sentences or min(
        max(usual, _DEFAULT_RANGE[0]), _DEFAULT_RANGE[1]
    )
    pool = draw_sentences(build.db, max(size, _AUDIT_POOL), build.market.seed)
    if len(pool) < MIN_SENTENCES:
        build.note(
            f"Rules that reconstruct the tagger need {MIN_SENTENCES} different English sentences. "
            f"This market has {len(pool)}."
        )
        return
    _reconstruct(build, pool[:size])
    _audit(build, pool)


def _reconstruct(build: Build, sentences: list[str]) -> None:
    blocks = _building_blocks(build, sentences)
    targets = {}
    for target, marked in marked_tokens(build.db, blocks.tokens).items():
        if marked.sum() >= _MIN_MARKED_TOKENS:
            targets[target] = marked
        else:
            build.note(
                f"No rules for {target} words: the tagger marks {marked.sum()} in the sample, and "
                f"{_MIN_MARKED_TOKENS} are needed."
            )
    if not targets:
        return
    found = list(reconstruct(blocks, targets, build.market.seed))
    found.sort(key=lambda one: one.target)
    results = Results("rules")
    for one in found:
        measures = {name: getattr(one, name) for name in ("fidelity", "precision", "recall")}
        sizes = {"rules": len(one.rules), "argument_values": one.argument_values}
        model = f"rules_{one.target}_{one.setup}_{one.selection}".lower().replace(" ", "_")
        results.add_metrics(model, len(sentences), measures | sizes)
    build.write(tables.RULES_METRICS, results.metrics)
    build.write(tables.TAGGER_RULES, _rule_rows(found, blocks.tokens, sentences))

    defaults = [one for one in found if one.selection == "default"]
    build.finding(findings.headline(defaults))
    for target in targets:
        of_target = [one for one in defaults if one.target == target]
        build.finding(findings.fidelity(target, of_target, len(sentences)))
    build.finding(findings.sensitive_rules(defaults))
    build.chart(findings.fidelity_chart(found))
    build.figure("Sentences sampled", len(sentences))


def _building_blocks(build: Build, sentences: list[str]) -> Blocks:
    if find_parser() is None:
        build.note(
            "Without the parser, rules use only words and their distance. `reviews-dag setup` adds "
            "parts of speech, synsets, dependencies, roles and coreference."
        )
        return split_words(sentences)
    if find_wordnet() is None:
        build.note("Without WordNet, rules use no synsets. `reviews-dag setup` adds them.")
        return parse(sentences, load_parser(), None)
    from reviews_dag.language_tools.wordnet import load_wordnet

    return parse(sentences, load_parser(), load_wordnet())


def _rule_rows(
    found: Sequence[Reconstruction], tokens: pa.Table, sentences: list[str]
) -> list[dict[str, object]]:
    places = [tokens[name].to_numpy() for name in ("sentence", "start", "end")]

    def example(token: int) -> str:
        number, start, end = (column[token] for column in places)
        text = sentences[number]
        return f"{text[:start]}[{text[start:end]}]{text[end:]}"

    return [
        {
            "target": one.target,
            "setup": one.setup,
            "selection": one.selection,
            "rank": rank,
            "condition": str(rule.condition),
            "description": in_words(rule.condition),
            "marks": rule.marks,
            "precision": rule.precision,
            "tokens_decided": rule.tokens_decided,
            "example": example(rule.example_token),
            "sensitive_topic": sensitive_topic(rule.condition),
        }
        for one in found
        for rank, rule in enumerate(one.rules, start=1)
    ]


def _audit(build: Build, sentences: list[str]) -> None:
    extract = partial(market_extractor(build).extract, domain=market_domain(build))
    audit = audit_swaps(sentences, extract, build.market.studies.audit_sentences)
    results = Results("rules")
    for one in audit:
        terms = {
            "changed_share": Estimate(one.changed / one.sentences),
            "score_shift": Estimate(one.mean_score_shift, p_value=one.shift_p_value),
        }
        results.add_estimates(f"swap_{one.swap.replace(' ', '_')}", terms)
    build.write(tables.BIAS_AUDIT, [asdict(one) for one in audit])
    build.write(tables.RULES_ESTIMATES, results.estimates)
    conclusions = findings.swaps(audit)
    for sentence in conclusions:
        build.finding(sentence)
    if conclusions:
        build.chart(findings.swap_chart(audit))
    else:
        build.note("Too few sentences have words for gender, origin or religion to swap them.")
