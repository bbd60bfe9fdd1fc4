"""Sentence boundaries as exact character offsets."""

import re
from collections.abc import Iterator

import sentencex

Span = tuple[int, int]

# Text without punctuation is cut at a space, so that no quote or model input grows unbounded.
LONGEST_SENTENCE = 600

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
# sentencex keeps a quotation or bracket whole, and one stray mark would swallow a paragraph.
_ENCLOSING_MARKS = re.compile(r"[\"“”„«»()\[\]]|(?<!\w)['‘]")
# It also wants a capital after a full stop, which many reviewers do not type.
_LOWER_CASE_START = re.compile(r"\.(?<=[a-z]{2}\.)(?<!etc\.)(?<!oz\.)(?<!lbs\.) +[a-z]")
_MISSED_END = re.compile(r"[!?](?<=[^\W\d]{2}.)[!?]*(?= ?\w)|\.(?<=[a-z]{2}.)\.+(?=[A-Z][a-z])")
_CLOSING = re.compile(r"[\"”’'»)\]]+(?=\s|$|[A-Z])")
_TRIMMED = re.compile(r"\S(?:.*\S)?", re.DOTALL)


def split_sentences(text: str) -> list[Span]:
    """The (start, end) of each sentence, without the white space around it.

    Line breaks end a sentence, and so does a full stop whose space was lost:

    >>> split_sentences("Worth the hype.First we had oysters!")
    [(0, 15), (15, 36)]
    """
    spans: list[Span] = []
    for line in _LINE.finditer(text):
        start = line.start()
        for offset in _sentence_ends(line.group()):
            end = line.start() + offset
            if trimmed := _TRIMMED.search(text, start, end):
                spans.extend(_within_limit(text, *trimmed.span()))
            start = end
    return spans


def _sentence_ends(line: str) -> list[int]:
    ends = {len(line), *(missed.end() for missed in _MISSED_END.finditer(line))}
    tidied = _LOWER_CASE_START.sub(lambda start: start.group().upper(), line)
    for sentence in sentencex.get_sentence_boundaries("en", _ENCLOSING_MARKS.sub(" ", tidied)):
        end = sentence["start_index"] + len(sentence["text"].rstrip())
        closing = _CLOSING.match(line, end)
        ends.add(closing.end() if closing else end)
    return sorted(ends)


def _within_limit(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > LONGEST_SENTENCE:
        limit = start + LONGEST_SENTENCE
        earliest = start + LONGEST_SENTENCE // 2
        gaps = (text.rfind(gap, earliest, limit) + 1 for gap in (", ", " "))
        cut = next(filter(None, gaps), limit)
        yield start, start + len(text[start:cut].rstrip())
        start = cut
        while text[start].isspace():
            start += 1
    yield start, end
