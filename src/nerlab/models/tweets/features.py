"""What the stages can read in tweets: columns for each token, and what is around a mention."""

import re
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText, number_distinct, owners, ranges
from nerlab.corpus.types import Array
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.features.keys import Columns, Table, look_up, text_keys
from nerlab.features.name_spans import name_columns, span_keys
from nerlab.features.templates import TokenFeatures
from nerlab.features.word_columns import NUMBER
from nerlab.models.crf.model import Crf
from nerlab.models.distilled.model import Student
from nerlab.models.tweets.tokens import generalised, mark_of

TYPES = (
    *("company", "facility", "geo-loc", "movie", "musicartist"),
    *("other", "person", "product", "sportsteam", "tvshow"),
)
BROWN_BITS = 24  # a cluster's path is stored left-aligned in these, closed by a 1
NEWS_TEMPERATURE = 2.0  # the news model is too sure of itself on tweets
NewsModel = Student | Crf  # a stored pipeline has the one that it was trained with
STRETCHED = re.compile(r"(.)\1\1+")
WINDOW = 3  # tokens on each side


def known_spelling(lower: list[str], table: Table) -> Columns:
    """Return what the table says of each word, or else of `sooo` as `soo` or `so`."""
    columns = look_up(table, text_keys(lower))
    for shortened in (r"\1\1", r"\1"):
        rows = [r for r in np.flatnonzero(columns["brown"] == 0) if STRETCHED.search(lower[r])]
        found = look_up(table, text_keys(STRETCHED.sub(shortened, lower[row]) for row in rows))
        for name, column in found.items():
            columns[name][rows] = column
    return columns


def tweet_word_columns(words: list[str], table: Table) -> Columns:
    """Return each word's columns from the tweet lexicon, with its Brown cluster's prefixes."""
    columns = known_spelling(list(map(str.lower, words)), table)
    prefixes = {f"brown{n}": columns["brown"] >> BROWN_BITS - n for n in (4, 6, 8, 10, 12)}
    return columns | prefixes | {"mark": np.fromiter(map(mark_of, words), int)}


class TweetFeatures(TokenFeatures):
    """Each sentence is a tweet, and is read alone. The stages add their columns as they run."""

    def __init__(self, text: FlatText, lexicon: dict[str, Any], news: NewsModel):
        self.bounds = text.bounds
        tweet = owners(np.diff(self.bounds))
        words, number = number_distinct(map(generalised, text.words))
        text = FlatText(words, number[text.word], tweet, tweet)
        super().__init__(text, lexicon)
        bare = [word.lower().removeprefix("#") or word for word in text.words]
        caseless = TokenFeatures(text._replace(words=bare), lexicon)
        caseless_news = news.by_casing().get("caseless", news)
        cased_types = self.add_news_columns(news, text, "news")
        caseless_types = self.add_news_columns(caseless_news, caseless.text, "guessed")
        self.news_types = np.hstack([cased_types, caseless_types])
        self.words |= tweet_word_columns(text.words, lexicon["tweet_words"])
        self.words |= {"bare": caseless.words["lower"], "bare_guess": caseless.words["guess"]}
        self.tokens |= {f"any_{c}": caseless.tokens[f"name_{c}"] for c in ("type", "place", "fame")}

        possible = (self.read("case", "") <= NUMBER) & (self.read("mark", "") == 0)
        listed = name_columns(text, self.read("lower", ""), possible, lexicon["freebase"])
        self.tokens |= {f"listed_{name[5:]}": column for name, column in listed.items()}
        for bit, name in enumerate(TYPES):
            self.tokens[name] = (listed["name_type"] >> bit & 1) * listed["name_place"]

    def add_news_columns(self, model: NewsModel, text: FlatText, column: str) -> Array:
        """Note a news model's likeliest entity tag and its sureness; give each type's chance."""
        tags, transitions = model.state_.tags, model.state_.transitions
        scores, transitions = model.scores(text) / NEWS_TEMPERATURE, transitions / NEWS_TEMPERATURE
        probabilities, _ = tag_probabilities(scores, transitions, self.bounds)
        labels = [tag[2:] for tag in tags]
        no_name = np.isin(labels, model.optional_labels)  # such as dates
        probabilities[:, tags.index("O")] += probabilities @ no_name
        probabilities[:, no_name] = 0
        sureness = np.digitize(1 - probabilities[:, tags.index("O")], [0.03, 0.1, 0.3, 0.6, 0.9])
        probabilities[:, tags.index("O")] = 0
        best, likely = probabilities.argmax(axis=1), sureness > 1
        self.tokens[f"{column}_sure"] = sureness
        self.tokens[f"{column}_tag"] = likely * text_keys(tags)[best]
        self.tokens[f"{column}_place"] = likely * text_keys(tag[0] for tag in tags)[best]
        name_types = sorted({*model.labels} - {*model.optional_labels})
        return np.asarray(probabilities @ np.equal.outer(labels, name_types))


def row_sums(owner: Array, rows: Array, owners: int) -> Array:
    """Return the sum of each owner's rows."""
    return np.stack([np.bincount(owner, column, owners) for column in rows.T], axis=1)


class Mentions:
    """Spans of tokens, each with its window of context and its types in Freebase."""

    def __init__(self, features: TweetFeatures, start: Array, end: Array, freebase: Table) -> None:
        self.features, self.start, self.end = features, start, end
        tweet, bounds = features.text.sentence[start], features.bounds
        self.inside = ranges(start, end)
        self.window = ranges(
            np.maximum(start - WINDOW, bounds[tweet]), np.minimum(end + WINDOW, bounds[tweet + 1])
        )
        self.names = span_keys(features.read("bare", ""), start, end)  # of the lower-cased string
        listed = look_up(freebase, self.names)["type"]
        self.listed = listed[:, None] >> np.arange(len(TYPES)) & 1  # (mentions, types)

    def __len__(self) -> int:
        return len(self.start)

    def total(self, owner: Array, values: Array) -> Array:
        """Sum rows of values by the mention that owns each."""
        return row_sums(owner, values, len(self))
