import json

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from nerlab.corpus.flat import number_distinct
from nerlab.features.keys import look_up, text_keys
from nerlab.features.lexicon.building import build_lexicon
from nerlab.features.lexicon.clusters import UnitVectors, clusters
from nerlab.features.lexicon.guesses import guess_types
from nerlab.features.lexicon.wikipedia import read_wiki_links, usual_cases, wiki_tokens
from nerlab.resources.vectors import Vectors

PAGE = (
    'Born in &lt;a href="Ajax%20%28club%29"&gt;Ajax&lt;/a&gt; was AT&amp;amp;T.\n'
    'Born by <a href="Ajax">Ajax</a>, <a href="tea">tea</a>.'
)


def test_text_and_links_are_read_without_markup(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({"title": "P", "text": PAGE}))
    assert " ".join(wiki_tokens(tmp_path)) == "¶ Born in Ajax was AT&T . ¶ Born by Ajax , tea ."
    words = ["in", "by", "was", ",", "ajax", "club"]
    unit = UnitVectors(Vectors(words, np.eye(6, dtype=np.float32)))
    names, links, means = read_wiki_links(tmp_path, ["Ajax", "St. Olaf's"], unit)
    assert (names, links.tolist()) == (["ajax", "st. olaf 's"], [2, 0])
    matrix = [
        {w: v for w, v in zip(words, row, strict=True) if v} for row in means[0].reshape(4, 6)
    ]
    half = [dict.fromkeys(pair, 0.5) for pair in (["in", "by"], ["was", ","], ["ajax", "club"])]
    assert matrix == [half[0], half[1], {"ajax": 1}, half[2]]


def test_a_capital_counts_only_in_mid_sentence():
    cases = usual_cases(
        *number_distinct([".", "Tea", "and", "tea", "and", "Peru", "and", "NATO"] * 50)
    )
    assert (cases["tea"], cases["peru"], cases["nato"]) == (1, 6, 7)


def test_clusters_group_near_vectors():
    rng = np.random.default_rng(0)
    table = np.vstack([rng.normal(centre, 0.01, (20, 2)) for centre in (-1, 1)] + [[0, 0]])
    found = clusters(table, 2, seed=0).tolist()
    assert found == [found[0]] * 20 + [3 - found[0]] * 20 + [0]


def test_no_item_is_guessed_from_its_own_label():
    """A classifier that only memorises would otherwise be always right about random labels."""
    labels = np.random.default_rng(0).integers(0, 2, 400)
    pairs = np.column_stack([np.arange(400), labels])
    guesses = guess_types(KNeighborsClassifier(1), lambda rows: rows[:, None], pairs, (400, 2))
    assert 0.4 < (guesses.argmax(axis=1) == labels).mean() < 0.6


def test_a_built_lexicon_has_the_columns_of_the_bundled_one(sample, train, lexicon):
    vectors = Vectors(["river", "bank"], np.eye(2, dtype=np.float32))
    built = build_lexicon(sample / "wiki_pages", ["Ingrid Solvang"], vectors, train, 0, 1)
    assert {k: set(t) for k, t in built.items()} == {k: set(lexicon[k]) for k in ("words", "names")}
    assert look_up(built["words"], text_keys(["river", "bank", "zzz"]))["glove64"].tolist() == [
        1,
        2,
        0,
    ]
