import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.aspects import lines
from reviews_dag.aspects.domain_guess import guess_domain
from reviews_dag.aspects.language import detect_language
from reviews_dag.aspects.sentences import LONGEST_SENTENCE, split_sentences
from reviews_dag.aspects.terms import term_key
from reviews_dag.errors import UserError

PIECES = [
    "Good",
    "food",
    "Mr",
    "é",
    "😀",
    " ",
    "\n",
    "\u00a0",
    ".",
    "!",
    "?",
    '"',
    "(",
    ")",
    "’",
    "。",
]
review_text = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Worth the hype.", "First we had oysters!"],
        ["So good!", "loved it"],
        ["Café 😀 time.", " ", "Dr. Lee paid $3.50 at example.com today."],
        ["the soup was cold.", " ", "we left."],
        ["Pros: quiet", "\n", "Cons: far"],
        ['A 12" pizza.', " ", "Fine crust.", " ", 'A 9" cake.'],
        ['He said "Go away."', " ", "We did."],
        ["Forks, knives, etc. were dirty."],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in split_sentences(text)] == [s for s in sentences if s.strip()]


@given(review_text, st.sampled_from([1, 60]))
def test_sentences_hold_every_character_once(text, repeats):
    text *= repeats
    parts = [text[start:end] for start, end in split_sentences(text)]
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part and part == part.strip() and len(part) <= LONGEST_SENTENCE for part in parts)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Das Essen war sehr lecker und die Bedienung freundlich.", "de"),
        ("La chambre était sale et le personnel désagréable.", "fr"),
        ("Очень вкусно", "ru"),
        ("部屋はとても綺麗でした", "ja"),
        ("Foie gras, creme brulee, coq au vin", "en"),
        ("Loved the tacos al pastor y la horchata", "en"),
        ("meh", "en"),
        ("I'll be back soon.", "en"),
        ("Awsome prodcut", "en"),
        ("Muy bueno", "es"),
        ("Het is een prima hotel, we hebben genoten", "nl"),
        ("😀 10/10 \x00\x85", "en"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


@given(st.text())
def test_any_text_has_a_language(text):
    assert detect_language(text) not in ("", "un")


def test_spellings_of_a_term_share_a_key():
    same = [("Crêpes", "crepe"), ("cookies", "cookie"), ("quiches", "quiche"), ("dishes", "dish")]
    same += [("Mac & Cheese", "mac n cheese"), ("check-in", "check in"), ("glasses", "glass")]
    assert all(term_key(one) == term_key(other) for one, other in same)
    assert term_key("rates") != term_key("rats")


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("The waiter forgot our oysters.", "restaurants"),
        ("Hard pillows, and the hotel pool was shut.", "hotels"),
        ("This mascara clumps.", "beauty"),
        ("A thin plot and a wasted cast.", "movies"),
        ("The trackpad on this laptop sticks.", "laptops"),
        ("The zipper on this product broke.", "products"),
        ("Loved it!", None),
    ],
)
def test_domain_guess(text, domain):
    assert guess_domain([text]) == domain


class Trickle(io.BytesIO):
    def read1(self, size):
        return super().read1(3)


@given(
    st.lists(st.text("aé😀 \u2028\x0c", max_size=5)), st.sampled_from(["\n", "\r\n"]), st.booleans()
)
def test_lines_survive_any_chunking(texts, ending, mark):
    data = "".join(text + ending for text in [*texts, "last"]).removesuffix(ending)
    blocks = lines.read_line_blocks(Trickle(data.encode("utf-8-sig" if mark else "utf-8")))
    assert [line for block in blocks for line in block] == [*texts, "last"]


def test_unreadable_lines_are_named(monkeypatch):
    with pytest.raises(UserError, match="Line 2 is not UTF-8"):
        list(lines.read_line_blocks(io.BytesIO("fine\ncafé\n".encode("cp1252"))))
    monkeypatch.setattr(lines, "LONGEST_LINE_BYTES", 5)
    with pytest.raises(UserError, match="Line 2 is over 5 bytes"):
        list(lines.read_line_blocks(Trickle(b"fine\nfar too long\n")))
