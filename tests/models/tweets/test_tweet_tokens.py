import random

import numpy as np
import pytest

from nerlab.corpus.tokens import INVISIBLE
from nerlab.models.tweets.corpora import identity
from nerlab.models.tweets.tokens import MARKS, mark_of, segment_tweets, tokenise_tweet

PIECES = [
    *["@a_b", "#tag", "http://t.co/x", "a.com", ":-)", "<3", "&amp;", "'s", "n't", "$3", "w/"],
    *["Zoë", "👩‍👩‍👧", "🇵🇪", *"&;().!\ud800\ufe0f", "\r\n", *"  \n\t\xa0\u2028\u200b\ufeff"],
]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("RT @a_b: it's #1 in #NYC!!!", "RT @a_b : it 's #1 in #NYC !!!"),
        ("see http://t.co/a?b=1, (bit.ly/x).", "see http://t.co/a?b=1 , ( bit.ly/x ) ."),
        ("great:) sad :-( <3 ^_^ :D o_O xD", "great :) sad :-( <3 ^_^ :D o_O xD"),
        ("note:Dan at 10:30", "note : Dan at 10:30"),
        ("don't pay AT&T $3.50 w/ Q&amp;A", "don't pay AT&T $3.50 w/ Q &amp; A"),
        ("Lima😀👍🏽👩‍👩‍👧🇵🇪#a#b me@x.org", "Lima 😀 👍🏽 👩‍👩‍👧 🇵🇪 #a #b me@x.org"),
    ],
)
def test_tokens(text, tokens):
    assert tokenise_tweet(text) == tokens.split(" ")


def test_marks():
    marks = {"@a": "USR", "#a": "HT", "http://a.b/c": "URL", "RT": "RT", ":)": "emoticon"}
    marks |= {"😀": "emoticon"} | dict.fromkeys(["Lima", "#1", "@", "東京"], "word")
    assert {word: MARKS[mark_of(word)] for word in marks} == marks


def test_tokens_cover_the_text_and_each_line_is_a_tweet():
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(20))) for _ in range(400)]
    flat, start, end = segment_tweets(texts)
    for number, text in enumerate(texts):
        own, visible = flat.document == number, INVISIBLE.sub(" ", text)
        tokens = [text[a:b] for a, b in zip(start[own], end[own], strict=True)]
        assert "".join(tokens) == "".join(visible.split())
        assert len(np.unique(flat.sentence[own])) == sum(
            bool(line.strip()) for line in visible.replace("\t", "\n").splitlines()
        )


def test_copies_and_retweets_share_an_identity():
    first = identity(["I", "do", "n't", "like", "Q", "&amp;", "A"])
    assert first == identity(["RT", "@a", ":", "i", "don't", "like", "Q&A", "!", "http://t.co/1"])
    assert first != identity(["I", "do", "like", "Q&A"])
