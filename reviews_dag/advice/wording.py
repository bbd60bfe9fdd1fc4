"""The answers as text for a terminal, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from reviews_dag.advice.answers import (
    AspectAdvice,
    AspectScore,
    ManagerAdvice,
    Quote,
    Recommendations,
    Standing,
)

_LEGEND = "Points: the difference in the percentage of likes that goes with the aspect."


def as_json(answer: Recommendations | ManagerAdvice) -> str:
    return json.dumps(asdict(answer), indent=2, default=str)


def recommendations_text(answer: Recommendations) -> str:
    lines = []
    for item in answer.items:
        title = ", ".join(filter(None, [item.name, item.city]))
        lines.append(f"{item.rank}. {title + ' ' if title else ''}[{item.item_id}]")
        lines.append(f"   {item.rating:.1f} stars expected, {item.p_like:.0%} chance of a like")
        lines += _advice("Try", item.try_aspects, answer.model)
        lines += _advice("Avoid", item.avoid_aspects, answer.model)
        lines.append("")
    advised = any(item.try_aspects or item.avoid_aspects for item in answer.items)
    return _printable([*lines, _LEGEND] if advised and answer.model != "sulm" else lines[:-1])


def advice_text(answer: ManagerAdvice) -> str:
    lines = [f"{answer.name + ' ' if answer.name else ''}[{answer.item_id}]"]
    lines += _standing(answer.standing)
    for title, scores in (("Strengths", answer.strengths), ("Fix first", answer.fix_first)):
        if scores:
            lines += ["", title, *(line for score in scores for line in _score(score))]
    if answer.changes:
        lines += ["", f"Changes since {answer.standing.recent_since:%B %Y}"]
        lines += map(_change, answer.changes)
    if guest := answer.guest:
        lines += ["", f"For guest {guest.user_id}"]
        lines.append(f"   {guest.rating:.1f} stars expected, {guest.p_like:.0%} chance of a like")
        lines += _advice("Offer", guest.offer, guest.model)
        lines += _advice("Take care with", guest.watch, guest.model)
    if answer.strengths or answer.fix_first:
        lines += ["", _LEGEND]
    return _printable(lines)


def _advice(verb: str, aspects: list[AspectAdvice], model: str) -> Iterator[str]:
    for advice in aspects:
        impact = f"{advice.impact:+.2f} log-odds" if model == "sulm" else _points(advice.impact)
        counts = f"reviews: {advice.positive:,} for, {advice.negative:,} against"
        yield f"   {verb} {_with_examples(advice.aspect, advice.quotes)} ({impact}; {counts})"
        yield from _quoted(advice.quotes)


def _with_examples(aspect: str, quotes: list[Quote]) -> str:
    """A broad aspect such as seafood, followed by the dishes that its quotes name."""
    stem = aspect.lower().removesuffix("s")
    terms = dict.fromkeys(quote.term.lower().replace("&", "and") for quote in quotes if quote.term)
    examples = [term for term in terms if term.removesuffix("s") != stem]
    return f"{aspect}: {', '.join(examples)}" if examples else aspect


def _standing(standing: Standing) -> Iterator[str]:
    if standing.mean_rating is None:
        yield "   No reviews yet."
    else:
        yield f"   {standing.mean_rating:.2f} stars; reviews: {standing.reviews:,}"
    if standing.peer_rating is not None:
        rank = f"; it ranks {standing.peer_rank} of {standing.peers + 1}"
        yield (
            f"   Its peers ({standing.peer_group}) average "
            f"{standing.peer_rating:.2f}{rank if standing.peer_rank else ''}"
        )
    if standing.trend:
        peers = ""
        if standing.recent_peer_rating is not None and standing.earlier_peer_rating is not None:
            peers = (
                f"; peers {standing.earlier_peer_rating:.2f} and {standing.recent_peer_rating:.2f}"
            )
        yield (
            f"   {standing.trend.capitalize()}: {standing.earlier_rating:.2f} before "
            f"{standing.recent_since:%B %Y} and {standing.recent_rating:.2f} since{peers}"
        )


def _score(score: AspectScore) -> Iterator[str]:
    peers = "" if score.peer_share is None else f", peers {score.peer_share:.0%}"
    opinions = f"{score.positive_share:.0%} of {score.positive + score.negative:,} opinions"
    title = _with_examples(score.aspect, score.quotes)
    yield f"   {title} ({_points(score.impact)}; {opinions} positive{peers})"
    yield from _quoted(score.quotes)


def _change(score: AspectScore) -> str:
    peers = ""
    if score.earlier_peer_share is not None and score.recent_peer_share is not None:
        peers = f" (peers from {score.earlier_peer_share:.0%} to {score.recent_peer_share:.0%})"
    shares = f"from {score.earlier_share:.0%} to {score.recent_share:.0%} positive"
    return f"   {score.aspect} is {score.trend}: {shares}{peers}"


def _points(impact: float) -> str:
    return f"{100 * impact:+.1f} points"


def _quoted(quotes: list[Quote]) -> Iterator[str]:
    return (f'       "{" ".join(quote.text.split())}"' for quote in quotes)


def _printable(lines: list[str]) -> str:
    """Reviews and names may hold control characters, which a terminal would obey."""
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
