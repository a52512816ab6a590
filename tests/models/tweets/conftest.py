"""A made-up miniature of all the tweet data, and a pipeline trained on it."""

import hashlib
import random
from pathlib import Path

import pytest

import nerlab
from nerlab.models.tweets import corpora, lexicon
from nerlab.models.tweets import resources as tweet_resources
from nerlab.resources import tweet_source

NAMES = {
    "person": ["Ada Park", "Bo Lind", "Cy", "Dee Marsh"],
    "geo-loc": ["Lima", "Oslo", "San Remo", "Quito"],
    "company": ["Acme", "Zork Labs", "Initrode"],
}
LEADS = {"person": "hugging", "geo-loc": "visiting", "company": "quitting"}
TAILS = ["today", "again", "now", "soon", "lol", "tonight", "already"]


def tweet_rows(rng):
    """Rows of a word and its POS, chunk and entity tags."""
    label = rng.choice([*NAMES])
    name = [
        (word, "NNP", f"{place.lower()}-np", f"{place}-{label}")
        for word, place in zip(rng.choice(NAMES[label]).split(), "BI", strict=False)
    ]
    tails = [(word, "RB", "b-advp", "O") for word in rng.choices(TAILS, k=3)]
    return [("@pal", "USR", "o", "O"), (LEADS[label], "VBG", "b-vp", "O"), *name, *tails]


def made_up_files():
    rng = random.Random(0)

    def columns(column, count):
        tweets = (tweet_rows(rng) for _ in range(count))
        return "\n".join("".join(f"{r[0]} {r[column]}\n" for r in rows) for rows in tweets)

    def text():
        return " ".join(row[0] for row in tweet_rows(rng))

    names = [(name, label) for label in NAMES for name in NAMES[label][1:]]
    files = {
        "ritter/pos.txt": columns(1, 40),
        "ritter/chunk.txt": columns(2, 40),
        "ritter/ner.txt": columns(3, 80),
        "ritter/cap.tsv": "".join(f"{text()}\t1\n{text().upper()}\t0\n" for _ in range(30)),
        "unlabelled/some.txt": "\n".join(text() for _ in range(100)),
        "brown_clusters.txt": "".join(f"0{n:b}\t{word}\t9\n" for n, word in enumerate(TAILS)),
        "freebase/label_names.txt": "\n".join(NAMES),
        "freebase/label_to_type.txt": "".join(f"{label} {label}\n" for label in NAMES),
        "freebase/entities.txt": "\n".join(name.lower() for name, _ in names),
        "freebase/labels.txt": "\n".join(
            " ".join(str(int(label == other)) for other in NAMES) for _, label in names
        ),
        "freebase/lists/location.country.txt": "Peru\n\nLima\n",
        "freebase/lists/firstname.5k.txt": "ADA\n",
        "freebase/lists/lastname.5000.txt": "park\n",
    }
    splits = (f"wnut{year}/{split}.txt" for year in (16, 17) for split in ("train", "dev", "test"))
    return files | {name: columns(3, 30) for name in splits}


def other_text(folder):
    rng = random.Random(1)
    rows = ([(w, pos, chunk.upper()) for w, pos, chunk, _ in tweet_rows(rng)[1:]] for _ in range(9))
    return dict.fromkeys(["treebank", "chat", "conll2000"], list(map(corpora.like_a_tweet, rows)))


@pytest.fixture
def miniature(server, tmp_path, monkeypatch):
    """The files are on a loopback server, and the download folder is empty."""
    catalogue = {}
    for name, text in made_up_files().items():
        (server.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (server.folder / name).write_text(text)
        catalogue[name] = [hashlib.sha256(text.encode()).hexdigest(), f"{server.url}/{name}"]
    monkeypatch.setattr(tweet_source, "catalogue", lambda: catalogue)
    monkeypatch.setattr(tweet_resources, "read_other_text", other_text)
    monkeypatch.setattr(lexicon, "wordnet_classes", lambda folder: {"today": 1})
    monkeypatch.setenv("NERLAB_DATA", str(tmp_path / "downloads"))
    Path(tmp_path, "vectors.txt").write_text("ada 1 0\nlima 0 1\nacme -1 0\n")
    return server.folder


@pytest.fixture
def tweets(miniature):
    return nerlab.read_conll(miniature / "ritter/ner.txt")[0]


@pytest.fixture
def resources(miniature, tmp_path, bundled):
    vectors = str(tmp_path / "vectors.txt")
    return tweet_resources.prepare_resources(tmp_path / "downloads", bundled.model, vectors, set())
