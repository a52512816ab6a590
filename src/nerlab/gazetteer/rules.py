"""Telling names from the other things that Wikipedia links to."""

import re
from collections import Counter
from collections.abc import Callable

MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
DATE = re.compile(
    rf"(?:(?:{MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|\d++(?:st|nd|rd|th|s)?|BCE?|AD|CE|[Cc]entury)[ ,–-]*+)+"
)
FUNCTION_WORD = re.compile(  # not NLTK's stopwords, which include Don, Ma and Will
    "It|They|Them|She|He|Her|Him|We|Us|You|Me|Our|The|An|This|That|There|Who|What|Why|How"
    "|In|On|At|As|To|Of|For|Up|Down|About|Against|And|But|Or|If|Because|No|Not|All|Other|More"
    "|Now|Once|Only|Just|Again|Further|Be|Am|Is|Are|Can"
)
NAME_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "la", "le", "van", "von"}


def is_description(phrase: str) -> bool:
    """Tell whether a lower-case word begins or ends it: `Roman roads`, but not `de Gaulle`."""
    first, last = phrase.partition(" ")[0], phrase.rpartition(" ")[2]
    ends_small = last.islower() and not last[0].isdigit()  # `49ers` may stay
    return ends_small or (first.islower() and first[0].islower() and first not in NAME_PARTICLES)


def drop_rules(counts: Counter[str]) -> dict[str, Callable[[str], object]]:
    """List the reasons to drop a phrase, by name, in the order in which they are tried."""
    return {
        "number or symbol": lambda phrase: not any(map(str.isalpha, phrase)),
        "common noun (no capital)": lambda phrase: phrase == phrase.lower(),
        "date": DATE.fullmatch,
        "function word": FUNCTION_WORD.fullmatch,
        "single letter": lambda phrase: len(phrase.rstrip(".")) == 1,
        "left-over markup": re.compile(r"[<>\[\]{}|=#]|://").search,
        "over eight words": lambda phrase: phrase.count(" ") >= 8,
        "list or overview": re.compile(r"(?:Lists?|History|Timeline) of ").match,
        "description": is_description,
        # `Tomb` at the start of a sentence: the pages link to `tomb` more often. `US` is spared.
        "capitalised common noun": lambda phrase: (
            phrase.lower() in counts
            and counts[phrase.lower()] > counts[phrase]
            and not phrase.isupper()
        ),
    }


def sift_phrases(counts: Counter[str]) -> tuple[list[str], dict[str, set[str]]]:
    """Return the sorted names, and the phrases that each rule was the first to drop."""
    names, dropped = sorted(counts), {}
    for name, rule in drop_rules(counts).items():
        dropped[name] = {phrase for phrase in names if rule(phrase)}
        names = [phrase for phrase in names if phrase not in dropped[name]]
    return names, dropped
