"""What the pages say of words and names: in their running text, and around their links."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from gensim.models import Word2Vec
from scipy.sparse import csr_array

from nerlab.corpus.flat import number_distinct, plain_spelling
from nerlab.corpus.tokens import tokenise
from nerlab.corpus.types import Array
from nerlab.features.lexicon.clusters import UnitVectors
from nerlab.gazetteer.links import LINK, clean_phrase
from nerlab.gazetteer.pages import read_pages
from nerlab.resources.page_files import page_files

LINK_TAG = re.compile(r"</?a\b[^<>]*+>")
MENTIONS_KEPT = 40  # of each capitalised word; `London` need not be read ten thousand times
WIKI_VECTOR_SIZE = 64
NEXT_TOKEN = re.compile(r"\s*(\w+|\S|)")


def wiki_tokens(source: Path) -> Iterator[str]:
    """Return the pages' tokens, without the markup. A `¶` begins each paragraph."""
    cut = cache(lambda chunk: tuple(map(plain_spelling, tokenise(chunk))))
    pages = (page for file in page_files(source) for page in read_pages(file))
    plain = (re.sub("&amp;(?:amp;)*", "&", LINK_TAG.sub("", f"\n{page.text}")) for page in pages)
    chunks = chain.from_iterable(text.replace("\n", " ¶ ").split() for text in plain)
    return chain.from_iterable(map(cut, chunks))


def usual_cases(words: list[str], word: Array) -> dict[str, int]:
    """Rate how often each word has a capital in mid-sentence: 1 never, 6 always, 7 `NATO`."""
    opener = np.array([w in ("¶", ".", "?", "!", ":", '"', "(") for w in words])
    counts = np.bincount(word[1:][~opener[word[:-1]]], minlength=len(words))
    lower, form = number_distinct(map(str.lower, words))
    total, capital, upper = (
        np.bincount(form, counts * np.array(flags))
        for flags in (True, [w[0].isupper() for w in words], [w.isupper() for w in words])
    )
    share = (capital + 0.25) / (total + 0.5)  # two sightings are not yet "always"
    level = np.where(upper > total / 2, 7, 1 + np.digitize(share, [0.02, 0.1, 0.35, 0.7, 0.93]))
    return {lower[index]: int(level[index]) for index in np.flatnonzero(total > 1)}


def name_vectors(words: list[str], word: Array, seed: int) -> tuple[list[str], Array]:
    """Train cased Word2Vec on the tokens around capitalised words, and return their vectors."""
    rng = np.random.default_rng(seed)
    capital = np.flatnonzero(np.array([w[0].isupper() for w in words])[word])
    count = np.bincount(word)[word[capital]]
    centre = capital[(count >= 3) & (rng.random(len(capital)) * count < MENTIONS_KEPT)]
    windows = word.take(rng.permutation(centre)[:, None] + np.arange(-2, 3), mode="clip")
    if not len(windows):
        return [], np.zeros((0, WIKI_VECTOR_SIZE), np.float32)
    text = np.array(words, object)[windows].ravel().tolist()
    lines = [text[start : start + 1000] for start in range(0, len(text), 1000)]
    model = Word2Vec(
        lines, vector_size=WIKI_VECTOR_SIZE, window=2, min_count=3, alpha=0.05, epochs=2,
        seed=seed, workers=1,
    )  # fmt: skip
    names = [w for w in model.wv.index_to_key if w[0].isupper()]
    return names, model.wv[names]


def read_wiki_text(source: Path, seed: int) -> tuple[dict[str, int], list[str], Array]:
    """Return the usual cases and the names' vectors, from one pass over the pages."""
    words, word = number_distinct(wiki_tokens(source))
    return usual_cases(words, word), *name_vectors(words, word, seed)


def title_ends(target: str) -> list[str]:
    """Return a title's first and last word: `Ajax%20%28club%29` gives `ajax` and `club`."""
    words = re.findall(r"[^\W_]+", plain_spelling(unquote(target)).lower().replace(".", ""))
    return [words[0], words[-1]] if words else ["", ""]


def read_wiki_links(
    source: Path, names: list[str], unit: UnitVectors
) -> tuple[list[str], Array, Array]:
    """Return the names as lower-cased tokens, their link counts, and four mean vectors each:
    of the word before a link, the word after it, and the two ends of its target's title."""
    spelt = (" ".join(map(plain_spelling, tokenise(name))).lower() for name in names)
    phrases, phrase = number_distinct(spelt)
    number = dict(zip(names, phrase.tolist(), strict=True))
    number_of = cache(lambda anchor: number.get(anchor, number.get(clean_phrase(anchor), -1)))
    ends, linked, matrix = cache(title_ends), [], []
    for _, text in (page for file in page_files(source) for page in read_pages(file)):
        for link in LINK.finditer(text):
            if not link[1].islower() and (name := number_of(link[1])) >= 0:
                before = text[max(link.start() - 30, 0) : link.start()].rpartition(" ")[0]
                after = NEXT_TOKEN.match(text, link.end())
                linked.append(name)
                matrix += [before.rpartition(" ")[2].lower(), after[1].lower() if after else ""]
                matrix += ends(link[0].split('"')[1])

    owner = np.array(linked, int)
    links = np.bincount(owner, minlength=len(phrases))
    share, shape = 1 / links[owner].astype(np.float32), (len(phrases), len(unit.table))
    means = [
        (csr_array((share, (owner, rows % shape[1])), shape) @ unit.table).astype(np.float16)
        for rows in unit.rows(matrix).reshape(-1, 4).T
    ]
    return phrases, links, np.hstack(means)
