"""Gathering it all into two tables: one of words, one of names."""

from pathlib import Path

import numpy as np
from joblib import delayed
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from nerlab.corpus.types import Array, Document, sentences_of
from nerlab.features.keys import make_table, text_keys
from nerlab.features.lexicon.clusters import UnitVectors, clusters
from nerlab.features.lexicon.guesses import (
    as_category,
    guess_types,
    labelled_pairs,
    name_keys,
    types_in_names,
    word_labels,
)
from nerlab.features.lexicon.wikipedia import read_wiki_links, read_wiki_text
from nerlab.features.templates import Lexicon
from nerlab.resources.vectors import Vectors
from nerlab.workers import worker_pool


def build_lexicon(
    pages: Path, gazetteer: list[str], vectors: Vectors, train: list[Document], seed: int, jobs: int
) -> Lexicon:
    """Build the tables of words and names. Of the corpus, only training's labels are used."""
    glove = UnitVectors(vectors)
    (usual, *wiki_vectors), (phrases, links, around), *glove_clusters = worker_pool(jobs)(
        [
            delayed(read_wiki_text)(pages, seed),
            delayed(read_wiki_links)(pages, gazetteer, glove),
            *(delayed(clusters)(glove.table, count, seed) for count in (64, 256, 1024)),
        ]
    )
    wiki = UnitVectors(Vectors(*wiki_vectors))
    words = [w for w in sorted({*glove.row, *wiki.row, *usual}) if w.islower() or len(w) < 3]
    in_glove, in_wiki = glove.rows(words), wiki.rows(words)
    columns = {
        "usual_case": np.array([usual.get(word, 0) for word in words], int),
        "rarity": np.where(in_glove < 0, 0, 1 + np.log10(in_glove + 2).astype(int)),
        **{f"glove{n}": c[in_glove] for n, c in zip((64, 256, 1024), glove_clusters, strict=True)},
        **{f"wiki{n}": clusters(wiki.table, n, seed)[in_wiki] for n in (256, 1024)},
    }

    def word_features(rows: Array) -> Array:
        one_hot = (np.eye(8, dtype=np.float32)[columns[c][rows]] for c in ("usual_case", "rarity"))
        return np.hstack([4 * glove.table[in_glove[rows]], 3 * wiki.table[in_wiki[rows]], *one_hot])

    sentences = sentences_of(train)
    entities = [(s.text(entity), entity.label) for s in sentences for entity in s.entities]
    types = sorted({label for _, label in entities})
    seen = labelled_pairs(words, ["", *types], [pair for s in sentences for pair in word_labels(s)])
    network = MLPClassifier(
        128, alpha=0.02, learning_rate_init=3e-3, max_iter=20, random_state=seed
    )
    guesses = guess_types(network, word_features, seen, (len(words), 1 + len(types)))
    columns |= {"guess": as_category(guesses), "guess_if_name": as_category(guesses[:, 1:])}

    names = [phrase.split(" ") for phrase in phrases]
    ends = [
        (v.table, v.rows(name[end] for name in names)) for v in (glove, wiki) for end in (0, -1)
    ]

    def name_features(rows: Array) -> Array:
        return np.hstack([around[rows], *(table[row[rows]] for table, row in ends)])

    seen = labelled_pairs(phrases, types, entities)
    guesses = guess_types(LogisticRegression(C=2), name_features, seen, (len(names), len(types)))
    columns |= types_in_names(words, names, guesses * np.log1p(links + 0.5)[:, None])
    about_names = {"type": as_category(guesses), "fame": np.digitize(links, [1, 2, 10])}
    return {
        "words": make_table(text_keys(words), columns),
        "names": make_table(name_keys(names), about_names),
    }
