import random
from collections import Counter

from nerlab.gazetteer.matching import Gazetteer
from nerlab.gazetteer.rules import sift_phrases


def test_each_rule_drops_its_own_and_names_stay():
    dropped = {
        "number or symbol": ["1998", ""],
        "common noun (no capital)": ["tomb", "us"],
        "date": ["July 4", "4 July 1776", "Monday", "44 BC"],
        "function word": ["It", "They"],
        "single letter": ["Q"],
        "left-over markup": ["Rome#History"],
        "over eight words": ["A B C D E F G H I"],
        "list or overview": ["List of Popes"],
        "description": ["Roman roads", "the Alps"],
        "capitalised common noun": ["Tomb"],
    }
    names = ["Chicago 49ers", "Don", "IT", "May Day", "US", "al-Kindi", "de Gaulle", "eBay"]
    counts = Counter([*names, *(p for phrases in dropped.values() for p in phrases), "tomb", "us"])
    assert sift_phrases(counts) == (names, {rule: set(p) for rule, p in dropped.items()})


def test_matches_cross_tokens_accents_and_headlines():
    gazetteer = Gazetteer(["New York", "New York Times", "São Paulo", "St. John's", "The Who"])

    def places(text):
        return "".join(gazetteer.places(text.split()))

    assert places("the New York Times in New York") == "OBIEOBE"
    assert places("SAO PAULO WIN") == "BEO"
    assert places("St . John 's") == "BIIE"
    assert places("St. John's") == "BE"
    assert places("the who , new york , NewYork") == "OOOOOOO"


def test_longest_match_agrees_with_brute_force():
    rng = random.Random(0)
    for _ in range(500):
        names = {tuple(rng.choices("ABC", k=rng.randint(1, 4))) for _ in range(4)}
        words, expected, start = tuple(rng.choices("ABC", k=10)), [], 0
        while start < len(words):
            ends = [end for end in range(start + 1, 11) if words[start:end] in names]
            expected += [(start, max(ends))] if ends else []
            start = max(ends, default=start + 1)
        assert [m[:2] for m in Gazetteer(map(" ".join, names)).find(words)] == expected
