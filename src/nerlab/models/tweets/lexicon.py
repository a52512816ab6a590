"""Building the pipeline's tables of words and names. No labelled tweet goes into them."""

from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText, number_distinct, plain_spelling
from nerlab.corpus.types import Sentence
from nerlab.features.keys import Table, make_table, text_keys
from nerlab.features.lexicon.guesses import name_keys
from nerlab.features.name_spans import LONGEST_NAME
from nerlab.features.surroundings import neighbours, share_in
from nerlab.models.baselines.window import vector_table
from nerlab.models.tweets.corpora import lines_of
from nerlab.models.tweets.features import BROWN_BITS, TYPES
from nerlab.models.tweets.tokens import tokenise_tweet
from nerlab.resources.tweet_source import tweet_file, tweet_files
from nerlab.resources.vectors import Vectors
from nerlab.resources.wordnet import load_wordnet

VECTOR_WORDS = 150_000
LIST_TYPES = {  # where Freebase's own map is silent, or has another name for the type
    "music.musical_group": "musicartist",
    "business.brand": "product",
    "business.consumer_company": "company",
    "venture_capital.venture_funded_company": "company",
    "location.country": "geo-loc",
}
NameLists = list[tuple[list[str], list[int]]]
PERSONAL_NAMES = ("firstname.5k", "lastname.5000")
ENDINGS = {"n": ["", "s", "es"], "v": ["", "s", "ed", "ing"], "a": ["", "er", "est"], "r": [""]}


def freebase_lists(folder: Path) -> NameLists:
    """Return each file's names and their types, with a bit for each of `TYPES`."""

    def read(name: str) -> list[str]:
        return list(filter(None, lines_of(tweet_file(f"freebase/{name}.txt", folder))))

    type_of = dict(map(str.split, read("label_to_type"))) | LIST_TYPES
    bit = defaultdict(int, {k: 1 << TYPES.index(t) for k, t in type_of.items() if t in TYPES})
    flags = np.array(list(map(str.split, read("labels")))) == "1"
    bits = np.bitwise_or.reduce(flags * [bit[name] for name in read("label_names")], 1).tolist()
    lists = [(read("entities"), bits)]
    for path in tweet_files("freebase/lists/", folder):
        if bit[path.stem]:
            lists.append((names := read(f"lists/{path.stem}"), [bit[path.stem]] * len(names)))
    return lists


def freebase_table(lists: NameLists) -> Table:
    """Index the names for `name_columns`, with their type bits, and their length as "fame"."""
    texts, bits = (list(chain(*column)) for column in zip(*lists, strict=True))
    names = [tokenise_tweet(plain_spelling(text).lower() + " ") for text in texts]
    keys, first, name = np.unique(name_keys(names), return_index=True, return_inverse=True)
    types, lengths = np.zeros(len(keys), int), np.array(list(map(len, names)))[first]
    np.bitwise_or.at(types, name, bits)
    kept = (types > 0) & (lengths > 0) & (lengths <= LONGEST_NAME)
    return make_table(keys[kept], {"type": types[kept], "fame": np.minimum(lengths[kept], 3)})


def brown_clusters(folder: Path) -> dict[str, int]:
    """Read each word's Brown cluster, as a left-aligned path of bits."""
    rows = (line.split("\t") for line in lines_of(tweet_file("brown_clusters.txt", folder)) if line)
    return {word: int(f"{path}1".ljust(BROWN_BITS, "0"), 2) for path, word, _ in rows}


def wordnet_classes(folder: Path) -> dict[str, int]:
    """Give each word a bit for each class and ending under which WordNet can have it."""
    wordnet, classes = load_wordnet(folder), defaultdict[str, int](int)
    for bit, (kind, ending) in enumerate((k, e) for k, listed in ENDINGS.items() for e in listed):
        for lemma in filter(str.isalpha, wordnet.all_lemma_names(kind)):
            classes[(lemma.removesuffix("e") if ending[:1] in ("e", "i") else lemma) + ending] |= (
                1 << bit
            )
    return classes


def news_tags(sentences: list[Sentence]) -> dict[str, dict[str, int]]:
    """Return each word's commonest POS tag in the news, and the set of its tags."""
    counts = defaultdict[str, Counter[str]](Counter)
    for sentence in sentences:
        for word, tag in zip(sentence.words, sentence.pos, strict=True):
            counts[word.lower()][tag] += 1
    spelt = {
        "usual_tag": (tags.most_common(1)[0][0] for tags in counts.values()),
        "tag_set": (
            " ".join(sorted(t for t in c if c[t] > c.total() / 20)) for c in counts.values()
        ),
    }
    return {
        name: dict(zip(counts, (1 + number_distinct(values)[1]).tolist(), strict=True))
        for name, values in spelt.items()
    }


def tweet_habits(text: FlatText) -> dict[str, dict[str, int]]:
    """Rate how common each word is in tweets, and how often it has a capital that stands out."""
    lower, number = number_distinct(map(str.lower, text.words))
    word = number[text.word]
    capital = np.array([w[0].isupper() for w in text.words])[text.word]
    small = np.array([w[0].islower() for w in text.words])[text.word]
    after_word = np.append(small | capital, False)[neighbours(text, -1)]
    telling = after_word & (share_in(text.sentence, small) > 0.4)
    seen, capitals = np.bincount(word, telling), np.bincount(word, telling & capital)
    habit = (seen > 1) * (1 + np.digitize(capitals / np.maximum(seen, 1), [0.05, 0.25, 0.5, 0.8]))
    columns = {"tweet_case": habit, "tweet_count": np.digitize(np.bincount(word), [2, 5, 30, 300])}
    return {
        name: {w: value for w, value in zip(lower, column.tolist(), strict=True) if value}
        for name, column in columns.items()
    }


def build_tweet_lexicon(
    folder: Path, freebase: NameLists, unlabelled: FlatText, news: list[Sentence], vectors: Vectors
) -> dict[str, Any]:
    """Build the tables of tweets' words, Freebase's names and word vectors."""
    lists = {n: tweet_file(f"freebase/lists/{n}.txt", folder) for n in PERSONAL_NAMES}
    personal = Counter[str]()
    for bit, path in enumerate(lists.values()):
        personal.update(dict.fromkeys(map(str.lower, lines_of(path)), 1 << bit))
    facts = {"brown": brown_clusters(folder), "wordnet": wordnet_classes(folder)}
    facts |= {"personal": personal} | news_tags(news) | tweet_habits(unlabelled)
    words = sorted(set[str]().union(*facts.values()))
    columns = {name: np.array([known.get(w, 0) for w in words]) for name, known in facts.items()}
    common = Vectors(vectors.words[:VECTOR_WORDS], vectors.table[:VECTOR_WORDS])
    return {
        "tweet_words": make_table(text_keys(words), columns),
        "freebase": freebase_table(freebase),
        "vectors": vector_table(common),
    }
