"""Choosing the text that the teacher labels: Wikipedia's pages, news of 1987, tweets and chat."""

import html
import random
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nltk

from nerlab.corpus.types import sentences_of
from nerlab.features.lexicon.wikipedia import LINK_TAG
from nerlab.gazetteer.links import LINK, clean_phrase
from nerlab.gazetteer.pages import read_pages
from nerlab.models.tweets.corpora import identity, lines_of, read_entities
from nerlab.models.tweets.tokens import tokenise_tweet
from nerlab.resources.domain_source import Splits
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.page_files import page_files
from nerlab.resources.tweet_source import tweet_files

PASSAGE_CHARACTERS = 900  # most such passages fit in one of the teacher's windows
CANDIDATES = 4
TWEETS = 26_000
REUTERS, CHAT = "corpora/reuters.zip", "corpora/nps_chat.zip"
TESTED_TWEETS = ("ritter/ner", "wnut16/dev", "wnut16/test", "wnut17/dev", "wnut17/test")
NAME_WORD = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
DEBRIS = re.compile(r"[<>{}|=]|\( ?[,;)]| [,.] ")  # markup, and gaps where a template was
TICKER = re.compile(r" ?<[A-Z][\w.]{0,7}>|[<>]")


class Unlabelled(NamedTuple):
    """Passages of each kind; those from Wikipedia come with the texts of their links."""

    wiki: list[tuple[str, list[str]]]
    news: list[str]
    tweets: list[str]
    chat: list[str]


def opening(paragraphs: list[str]) -> str:
    """Return as many whole sentences as fit in a passage."""
    text = "\n".join(paragraphs[:8])
    ends = [end.end() for end in re.finditer(r'[a-z)]{2}\."?(?=\s|\Z)', text[:PASSAGE_CHARACTERS])]
    return text[: ends[-1]] if ends else ""


def most_novel(candidates: list[str], seen: Counter[str]) -> str:
    """Return the passage that is densest in names which the earlier ones lack."""

    def novelty(text: str) -> float:
        names = sorted({*NAME_WORD.findall(text)})
        return sum(1 / (1 + seen[name]) for name in names) / (len(text) + 300)

    best = max(candidates, key=novelty)
    seen.update({*NAME_WORD.findall(best)})
    return best


def wiki_passages(source: Path, rng: random.Random) -> Iterator[tuple[str, list[str]]]:
    """Give each page's lead, or one of a few other stretches of prose, and the links in it."""
    seen = Counter[str]()
    for page in (page for file in page_files(source) for page in read_pages(file)):
        text = html.unescape(LINK_TAG.sub("", html.unescape(page.text)))
        prose = [p for p in text.split("\n") if len(p) > 80 and p.endswith((".", '."'))]
        starts = [0, *rng.sample(range(len(prose)), min(len(prose), CANDIDATES - 1))]
        passages = (opening(prose[start:]) for start in starts)
        if clean := [passage for passage in passages if passage and not DEBRIS.search(passage)]:
            passage, anchors = most_novel(clean, seen), dict.fromkeys(LINK.findall(page.text))
            yield passage, [clean_phrase(anchor) for anchor in anchors if anchor in passage]


def news_passages(archive: Path, rng: random.Random) -> Iterator[str]:
    """Give a headline and first paragraphs from the better half of the stories with prose."""
    with zipfile.ZipFile(archive) as files:
        names = [name for name in sorted(files.namelist()) if re.search(r"/\d+$", name)]
        stories = [html.unescape(files.read(name).decode("latin-1")) for name in names]
    passages = []
    for story in stories:
        headline, _, body = TICKER.sub("", story).partition("\n")
        paragraphs = [" ".join(paragraph.split()) for paragraph in re.split(r"\n {5,}", body)]
        if len(prose := opening(paragraphs)) > 250 and " vs " not in prose:  # not a table of sums
            passages.append(f"{headline.strip()}\n\n{prose}")
    rng.shuffle(passages)
    seen = Counter[str]()
    for pair in zip(passages[::2], passages[1::2], strict=False):
        yield most_novel(list(pair), seen)


def fresh_tweets(folder: Path, held_out: set[int], rng: random.Random) -> list[str]:
    """Return distinct tweets in a random order, with those of the sentiment sets first.

    These have every kind of name, where most of the others are captions with a place.
    """
    tweets: dict[int, str] = {}
    for kind in ("sentiment", "emoji"):
        lines = [
            line for path in tweet_files(f"unlabelled/{kind}", folder) for line in lines_of(path)
        ]
        for tweet in rng.sample(lines, len(lines))[:TWEETS]:
            tweets.setdefault(identity(tokenise_tweet(tweet)), html.unescape(tweet).strip())
    return [tweet for key, tweet in tweets.items() if tweet and key not in held_out][:TWEETS]


def chat_posts(folder: Path) -> list[str]:
    """Return the distinct posts of NLTK's chat corpus, without the codes that hide its users."""
    find_nltk_data(CHAT, folder)
    posts = (
        post.text for post in nltk.corpus.nps_chat.xml_posts() if post.get("class") != "System"
    )
    plain = (re.sub(r"\S*User\d+|\bU\d+\b", "", post or "").strip() for post in posts)
    return [post for post in dict.fromkeys(plain) if " " in post]


def unlabelled_text(folder: Path, pages: Path, tweebank: Splits) -> Unlabelled:
    """Draw a fixed sample of each kind, with no tweet that a model is ever scored on."""
    find_nltk_data(REUTERS, folder)
    rng = random.Random(0)
    wiki, news = [*wiki_passages(pages, rng)], [*news_passages(folder / "nltk_data" / REUTERS, rng)]
    rng.shuffle(wiki)
    tested = [tweet for name in TESTED_TWEETS for tweet in read_entities(name, folder)]
    held_out = {identity(tweet.words) for tweet in tested + sentences_of(tweebank.valid)}
    tweets = fresh_tweets(folder, held_out, rng)
    raw = len(tweets) // 4  # these are cut as any other raw text is
    return Unlabelled(wiki, news, tweets[raw:], tweets[:raw] + chat_posts(folder))
