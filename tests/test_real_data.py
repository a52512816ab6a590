"""These run when NERLAB_DATA holds the real data, or NERLAB_CASES a folder of reader cases."""

import gzip
import json
import os
import re
import tarfile
import zipfile
from pathlib import Path

import nltk
import pytest

from nerlab import load, read_conll
from nerlab.assignment.crf import CrfTagger
from nerlab.assignment.feature_list import assignment_features, extra_features
from nerlab.assignment.reader import read_split
from nerlab.corpus.statistics import corpus_counts
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores
from nerlab.gazetteer.building import build_gazetteer
from nerlab.gazetteer.matching import Gazetteer
from nerlab.models.tweets.corpora import identity, read_entities, read_other_text, read_stage_data
from nerlab.models.tweets.features import TYPES
from nerlab.models.tweets.lexicon import freebase_lists
from nerlab.resources.conll_source import CONLL_SHA256, own_splits
from nerlab.resources.domain_source import ewt, tweebank, worldwide
from nerlab.resources.download import file_sha256
from nerlab.resources.tweet_source import tweet_files
from nerlab.resources.wiki_source import convert_article
from nerlab.resources.wordnet import load_wordnet
from nerlab.training.unlabelled import TESTED_TWEETS


@pytest.fixture
def cases():
    if "NERLAB_CASES" not in os.environ:
        pytest.skip("NERLAB_CASES is not set")
    return Path(os.environ["NERLAB_CASES"])


@pytest.mark.parametrize(
    ("split", "published"),
    [
        ("train", [946, 14_041, 203_621, 23_499]),
        ("valid", [216, 3_250, 51_362, 5_942]),
        ("test", [231, 3_453, 46_435, 5_648]),
    ],
)
def test_corpus_counts(real_data, split, published):
    counts = corpus_counts(read_conll(real_data / f"conll2003/{split}.txt"))
    assert [counts[key] for key in ("documents", "sentences", "tokens", "entities")] == published


def test_pinned_checksums(real_data):
    splits = own_splits([real_data / "conll2003"])
    assert {name: file_sha256(path) for name, path in splits.items()} == CONLL_SHA256


def test_conversion_gives_the_pinned_pages(real_data, tmp_path):
    archive = real_data / "wiki_source_sample.tar.gz"
    if not archive.exists():
        pytest.skip("no excerpt of the source archive")
    with tarfile.open(archive) as tar:
        articles = [
            (int(m.name.split("/")[-1]), tar.extractfile(m).read()) for m in tar if m.isfile()
        ]
    pages = sorted(filter(None, (convert_article(*article) for article in articles)))
    assert len(pages) > 100
    pinned = gzip.decompress((real_data / "wiki_pages/wiki_00.jsonl.gz").read_bytes())
    assert pinned.startswith(b"".join(line for _, _, line in pages))


def test_the_features_reach_90_on_validation(real_data):
    names, pages = build_gazetteer(real_data / "wiki_pages")
    assert (pages, {"It", "They"} & {*names}) == (20_000, set())
    train, valid = (read_split(real_data / f"conll2003/{s}.txt") for s in ("train", "valid"))
    assert valid == read_conll(real_data / "conll2003/valid.txt")
    gazetteer = Gazetteer(names)
    tagger = CrfTagger(assignment_features(gazetteer, {"the"}) + extra_features(gazetteer))
    tagger.fit(train, valid)
    assert entity_scores(valid, tagger.predict(valid))["f1"] > 0.90


def test_our_weights_give_crfsuites_tags_on_the_whole_validation_set(
    real_data, crfsuite_beside_ours
):
    train, valid = (read_conll(real_data / f"conll2003/{s}.txt") for s in ("train", "valid"))
    theirs, ours = crfsuite_beside_ours(train[::8], valid)
    assert ours == theirs
    assert sum(map(len, theirs)) > 5000


def test_the_bundled_model_still_gets_its_stored_score(real_data, bundled):
    valid = read_conll(real_data / "conll2003/valid.txt")
    assert entity_scores(valid, bundled.predict(valid))["f1"] == pytest.approx(
        bundled.validation["f1"]
    )
    assert bundled.validation["f1"] > 0.94


def test_training_on_tweets_and_on_chunks(real_data, cli):
    archive = real_data / "nltk_data/corpora/conll2000.zip"
    if not archive.exists():
        pytest.skip("no CoNLL-2000")
    chunks = zipfile.Path(archive, "conll2000/train.txt").read_text().split("\n\n")
    Path("chunks.txt").write_text("\n\n".join(chunks[:500]))
    for file, least in (("chunks.txt", 0.85), (real_data / "tweets/wnut17/dev.txt", 0.3)):
        assert cli("train", file, "-o", "own.model").status == 0
        assert load("own.model").validation["f1"] > least


def test_the_tweet_files_and_the_other_text_are_read_whole(real_data):
    if not (real_data / "tweets").exists():
        pytest.skip("no tweets")
    assert len(tweet_files("", real_data)) == 40
    assert list(map(len, read_stage_data(real_data))) == [787, 788, 557, 230]
    assert sum(len(t.entities) for t in read_entities("ritter/ner", real_data)) == 1496
    other = read_other_text(real_data)
    assert (len(other["treebank"]), len(other["conll2000"])) == (3914, 10_948)
    assert "USR" in {tag for post in other["chat"] for tag in post.pos}
    types = {bits for _, listed in freebase_lists(real_data) for bits in listed}
    assert types >= {1 << bit for bit in range(len(TYPES))}


def test_conll_cases(cases, cli):
    clean = read_conll(cases / "conll/same/clean.txt")
    assert corpus_counts(clean).items() >= {"documents": 2, "tokens": 19, "entities": 6}.items()
    for path in (cases / "conll/same").iterdir():
        documents = read_conll(path)
        assert corpus_counts(documents) == corpus_counts(clean), path
        pairs = zip(sentences_of(documents), sentences_of(clean), strict=True)
        assert all((a.words, a.entities) == (b.words, b.entities) for a, b in pairs), path
        assert path.name == "two_columns.txt" or read_split(path) == documents
        assert '"f1": 1.0,' in cli("evaluate", cases / "conll/same/clean.txt", path, "--json").out
    for path in (cases / "conll/refused").iterdir():
        done = cli("stats", path)
        assert (done.status, done.err.count("\n")) == (1, 1)
        line = re.search(r"line_(\d+)", path.name)
        assert (f"{path}, line {line[1]}: " if line else f"{path}: ") in done.err


def test_wiki_cases(cases, cli):
    for folder in (cases / "wiki/same").iterdir():
        assert cli("gazetteer", folder, "-o", "names.txt").status == 0
        assert Path("names.txt").read_bytes() == (cases / "wiki/expected.txt").read_bytes(), folder


def test_text_cases(cases, cli):
    for name, expected in json.loads((cases / "text/expected.json").read_bytes()).items():
        records = map(json.loads, cli("tag", cases / "text" / name).out.splitlines())
        found = [[e["text"], e["label"]] for record in records for e in record["entities"]]
        assert [pair for pair in expected["has"] if pair not in found] == [], name
        assert not [text for text, _ in found for part in expected["never_inside"] if part in text]


def test_the_other_domains_are_read_whole_and_as_users_read_them(real_data):
    if not (real_data / "domains").exists():
        pytest.skip("no other domains")
    sets = worldwide(real_data), ewt(real_data), tweebank(real_data)
    assert [list(map(len, splits)) for splits in sets] == [[868, 109], [540, 318], [1639, 710]]
    theirs = sentences_of(read_conll(real_data / "domains/ewt/dev.iob2"))
    assert [(s.words, s.entities) for s in theirs] == [s[::3] for s in sentences_of(sets[1].valid)]


def test_no_test_tweet_is_in_tweebank(real_data):
    if not (real_data / "domains").exists():
        pytest.skip("no other domains")
    learnt = {identity(s.words) for part in tweebank(real_data) for s in sentences_of(part)}
    tested = [t for name in TESTED_TWEETS for t in read_entities(name, real_data)]
    tested += [tweet for part in read_stage_data(real_data) for tweet in part]
    assert len(tested) > 10_000
    shared = [t for t in tested if identity(t.words) in learnt - {identity([])}]
    assert [(len(t.words) < 7, t.entities) for t in shared] == [(True, ())] * 4  # such as `LOL.`


def test_our_wordnet_gives_nltks_lemmas(real_data):
    ours, theirs = load_wordnet(real_data), nltk.WordNetLemmatizer()
    words = {w.lower() for s in read_conll(real_data / "conll2003/valid.txt")[0] for w in s.words}
    pairs = [(word, pos) for word in [*words, "geese", "axes"] for pos in "nvar"]
    assert [ours.lemmatize(*pair) for pair in pairs] == [theirs.lemmatize(*pair) for pair in pairs]
