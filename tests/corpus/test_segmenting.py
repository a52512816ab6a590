import random
import textwrap
from itertools import pairwise

import numpy as np
import pytest

from nerlab.corpus.lines import logical_lines, passages
from nerlab.corpus.segmenting import segment
from nerlab.corpus.tokens import INVISIBLE, tokenise

PIECES = [
    *["Zoë", "Zoe\u0308", "U.S.", "Mr.", "don't", "John’s", "3,000.5", "a@b.org", "www.x.org/"],
    *[
        "“",
        "”",
        '"',
        ".",
        "...",
        "!",
        "?",
        ",",
        "-",
        "—",
        "(",
        ")",
        "👩‍👩‍👧",
        "🇵🇪",
        "\ud800",
        "\xad",
    ],
    *[
        " ",
        " ",
        " ",
        "\n",
        "\r\n",
        "\n\n",
        "\t",
        "\xa0",
        "\u2028",
        "\u200b",
        "\ufeff",
        "the",
        "The",
    ],
]


def sentences(text):
    flat, start, end = segment([text])
    return [text[start[a] : end[b - 1]] for a, b in pairwise(flat.bounds)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("He didn't, and can’t.", "He did n't , and ca n’t ."),
        ("O'Neill's U.N.-led team (AT&T)", "O'Neill 's U.N.-led team ( AT&T )"),
        ("Mr. J. Lee of Acme Corp. left the U.S.", "Mr. J. Lee of Acme Corp. left the U.S."),
        ("$1,200.50, US$3 or 5% at 10:30", "$ 1,200.50 , US$ 3 or 5 % at 10:30"),
        ("“Peru”—no, Chile/Peru... ok--fine", "“ Peru ” — no , Chile / Peru ... ok -- fine"),
        ("See https://a.org/x?y=1. Or a.b@c.org!", "See https://a.org/x?y=1 . Or a.b@c.org !"),
        ("_Ann Lee_ of __Acme__, a_b @ann", "_ Ann Lee _ of __ Acme __ , a_b @ann"),
        ("Paris👩‍👩‍👧🇵🇪🇵🇪 Zoe\u0308", "Paris 👩‍👩‍👧 🇵🇪 🇵🇪 Zoe\u0308"),
    ],
)
def test_tokens_follow_conll(text, tokens):
    assert tokenise(text) == tokens.split(" ")


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee came at 5 p.m. on Monday.", " ", "He left."],
        ['She said "No."', " ", '"Why?" he asked.'],
        ["They left the U.S.", " ", "The rest stayed."],
        ["i left.", " ", "she stayed."],
        ["He moved to New\r\nYork with Mr.\r\nSmith last year.", "\r\n", "It rained."],
        ["Storm hits Peru", "\n", "Lima was cut off on Monday after a night of the heaviest rain."],
        ["Anna Berg", "\n", "Tom Lee", "\n", "Lima"],
        ["Anna Berg", "\n \n", "went home."],
        ["Best regards,", "\n", "Anna Berg", "\n", "Head of Sales", "\n", "Acme Corp."],
        ["Thank you for all your help with this", "\n", "- Anna", "\n", "Acme Corp."],
        ["anna berg", "\n", "tom lee", "\n", "that is all."],
        ["Bank of England", "\n", "Bank of Japan", "\n", "Both agreed."],
        ["Anna Berg", "\t", "Lima", "\n", "Tom Lee", "     ", "Oslo"],
        ["The minister then flew on from Chile to New\nYork for talks with the United Nations"],
        ["LIMA, May 4", " ", "(Reuters) -", " ", "Shares rose."],
    ],
)
def test_sentences(expected):
    assert sentences("".join(expected)) == expected[::2]


def test_any_text_is_covered_exactly_and_alone_as_in_company():
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(300)]
    flat, start, end = segment(texts)
    for number, text in enumerate(texts):
        own = flat.document == number
        tokens = [text[a:b] for a, b in zip(start[own], end[own], strict=True)]
        assert "".join("".join(tokens).split()) == "".join(INVISIBLE.sub("", text).split())
        assert len(set(flat.sentence[own])) == len(sentences(text))
        assert not set(flat.sentence[own]) & set(flat.sentence[~own])
        lines = "".join(text[a:b] for a, b in logical_lines(text))
        assert "".join(lines.split()) == "".join(text.split())
        pieces = list(passages(text, 12))
        assert "".join(piece for _, piece in pieces) == text
        assert all(len(p) <= 12 and text.startswith(p, offset) for offset, p in pieces)


def test_a_word_that_is_broken_at_a_line_end_is_one_word():
    words = segment(["in Ams-\nterdam, Paris-\n based Jean-\nPierre Lis\xad\nbon"]).flat.words
    assert words == ["in", "Amsterdam", ",", "Paris-based", "Jean-Pierre", "Lisbon"]


@pytest.mark.parametrize("width", range(40, 101, 10))
@pytest.mark.parametrize("stop", [".", ""])
def test_wrapped_prose_is_one_sentence(width, stop):
    text = (
        "talks in New York between the United Nations and Angela Merkel went on"
        + " as they did before" * 2
    )
    assert sentences(wrapped := textwrap.fill(f"The {text} and the {text}{stop}", width)) == [
        wrapped
    ]


def test_a_text_is_cut_the_same_after_any_other():
    text = '" Hello there'
    assert np.diff(segment(["It ended.", text]).flat.bounds).tolist() == [3, 3]
