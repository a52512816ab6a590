"""Where inputs are looked for, and the whole cold path, against a server on loopback."""

import gzip
import hashlib
import io
import json
import shutil
import socket
import tarfile
from pathlib import Path

import gensim.downloader
import numpy as np
import pytest
from gensim.models import KeyedVectors

from nerlab.errors import DataUnavailable, InputError
from nerlab.resources import conll_source, domain_source, download, wiki_source
from nerlab.resources.conll_source import find_conll
from nerlab.resources.vector_source import find_vectors, read_vectors
from nerlab.resources.vectors import load_vectors
from nerlab.resources.wiki_source import find_pages

DATA, WIKI, CACHE = Path("data"), Path("wiki_pages"), Path("cache")
ARTICLES = {
    10: "'''Later''' is past the count, near [[Oslo]].",
    2: "'''Malm<U+00F6>''' is in [[Sweden]].{{CURRENTYEAR}}",
    1: "No bold title, though [[linked]].",
    3: "'''Malm<U+00F6>''' again, in [[Europe]].",
    5: "Not '''''', also known as'''this''' [[one]].",
    4: "'''Lonely''' has no link.",
    9: "The '''Big  Bridge''' spans [[The Sound|water]].",
}
PAGES = [
    ("2", "Malmö", 'Malmö is in &lt;a href="Sweden"&gt;Sweden&lt;/a&gt;.'),
    ("9", "Big Bridge", 'The Big Bridge spans &lt;a href="The%20Sound"&gt;water&lt;/a&gt;.'),
]
PAGE_LINES = "".join(
    json.dumps({"id": number, "title": title, "text": text}, ensure_ascii=False) + "\n"
    for number, title, text in PAGES
).encode()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture(autouse=True)
def web(server, sample, tmp_path, monkeypatch):
    """Every pinned address, and the checksum that goes with it, moved to the loopback server."""
    monkeypatch.chdir(tmp_path)
    for folder in (DATA, WIKI):
        folder.mkdir()
        (folder / "README.md").write_text("Not data.")
    shutil.copytree(sample / "data", server.folder, dirs_exist_ok=True)
    hashes = {file.stem: sha256(file.read_bytes()) for file in server.folder.iterdir()}
    monkeypatch.setattr(conll_source, "CONLL_URL", server.url)
    monkeypatch.setattr(conll_source, "CONLL_SHA256", hashes)

    with tarfile.open(server.folder / "wiki.tar.gz", "w:gz") as tar:
        for number, text in ARTICLES.items():
            member = tarfile.TarInfo(f"top/lang_model/enwiki/text/{number}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    monkeypatch.setattr(wiki_source, "WIKI_URL", f"{server.url}/wiki.tar.gz")
    monkeypatch.setattr(wiki_source, "PAGE_COUNT", 2)
    monkeypatch.setattr(wiki_source, "ARTICLE_COUNT", len(ARTICLES))
    monkeypatch.setattr(wiki_source, "ARTICLES_SHA256", sha256("".join(ARTICLES.values()).encode()))
    monkeypatch.setattr(download, "RETRY_WAITS", (0, 0))

    vectors = gzip.compress(b"2 2\nthe 1 2\nof 3 4\n")
    (server.folder / "tiny").mkdir()
    (server.folder / "tiny/tiny.gz").write_bytes(vectors)
    (server.folder / "tiny/__init__.py").write_text("")
    entry = {"file_name": "tiny.gz", "parts": 1, "checksum": hashlib.md5(vectors).hexdigest()}
    (server.folder / "list.json").write_text(json.dumps({"corpora": {}, "models": {"tiny": entry}}))
    monkeypatch.setattr(gensim.downloader, "DOWNLOAD_BASE_URL", server.url)
    monkeypatch.setattr(gensim.downloader, "DATA_LIST_URL", f"{server.url}/list.json")
    catalogue = (f"{server.url}/list.json", "utf-8")
    monkeypatch.setattr(gensim.downloader._load_info, "__defaults__", catalogue)
    return server


def find_all():
    splits = find_conll(DATA, CACHE).values()
    return [*splits, find_pages([WIKI], CACHE, workers=1), find_vectors("tiny", CACHE)]


def test_a_cold_start_downloads_everything_and_a_warm_one_nothing(web):
    cold = find_all()
    assert gzip.decompress((cold[3] / "wiki_00.jsonl.gz").read_bytes()) == PAGE_LINES
    assert read_vectors(cold[4]).index_to_key == ["the", "of"]
    assert sorted(p.name for p in CACHE.iterdir()) == ["conll2003", "gensim-data", "wiki_pages"]
    web.requests.clear()
    assert find_all() == cold
    assert web.requests == []


@pytest.mark.parametrize(
    ("file", "remedy"),
    [
        ("valid.txt", "test.txt in data/"),
        ("wiki.tar.gz", "pages in wiki_pages/"),
        ("tiny/tiny.gz", "notebook: VECTORS"),
    ],
)
@pytest.mark.parametrize("fault", ["missing", "cut off"])
def test_a_failed_download_says_what_to_put_where_and_can_be_retried(web, file, remedy, fault):
    served = web.folder / file
    whole = served.read_bytes()
    served.unlink()
    if fault == "cut off":
        served.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(DataUnavailable, match=remedy):
        find_all()
    served.write_bytes(whole)
    assert len(find_all()) == 5


@pytest.mark.parametrize("step", range(3))
def test_a_busy_server_is_tried_again_and_a_failure_names_its_status(web, step):
    find = [
        lambda: find_conll(DATA, CACHE),
        lambda: find_pages([], CACHE, 1),
        lambda: find_vectors("tiny", CACHE),
    ][step]
    web.failures += [403, 429, 502, 503, 429, 500]
    for status in ("403: Forbidden", "503: Service Unavailable"):
        with pytest.raises(DataUnavailable, match=status):
            find()
    assert find()


def test_nothing_after_the_english_articles_is_read(web):
    with tarfile.open(web.folder / "wiki.tar.gz") as english, tarfile.open("both", "w:gz") as both:
        for member in english:
            both.addfile(member, english.extractfile(member))
        (french := tarfile.TarInfo("top/lang_model/frwiki/text/1")).size = 10**6
        both.addfile(french, io.BytesIO(np.random.default_rng(0).bytes(10**6)))
    (web.folder / "wiki.tar.gz").write_bytes(Path("both").read_bytes()[:500_000])
    assert find_pages([], CACHE, workers=2) == CACHE / "wiki_pages"


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(
            conll_source, "CONLL_URL", f"http://127.0.0.1:{silent.getsockname()[1]}"
        )
        with pytest.raises(DataUnavailable, match="timed out"):
            find_conll(DATA, CACHE)


def test_an_archive_cannot_write_outside_its_folder(web, tmp_path):
    with tarfile.open(web.folder / "wiki.tar.gz", "w:gz") as tar:
        for top, number in zip(["../..", str(tmp_path / "outside")] * 9, ARTICLES, strict=False):
            member = tarfile.TarInfo(f"{top}/lang_model/enwiki/text/{number}")
            member.size = len(ARTICLES[number])
            tar.addfile(member, io.BytesIO(ARTICLES[number].encode()))
    before = set(tmp_path.parent.rglob("*"))
    find_pages([WIKI], CACHE, workers=1)
    made = {path.relative_to(tmp_path) for path in set(tmp_path.parent.rglob("*")) - before}
    assert made == {CACHE, CACHE / "wiki_pages", CACHE / "wiki_pages/wiki_00.jsonl.gz"}


def test_two_first_runs_at_once_both_get_their_pages(monkeypatch):
    stream = wiki_source.stream_articles

    def overtaken():
        yield from stream()
        monkeypatch.setattr(wiki_source, "stream_articles", stream)
        find_pages([], CACHE, workers=1)

    monkeypatch.setattr(wiki_source, "stream_articles", overtaken)
    folder = find_pages([], CACHE, workers=1)
    assert sorted(CACHE.rglob("*")) == [folder, folder / "wiki_00.jsonl.gz"]


def test_changed_articles_are_refused_but_pages_that_are_there_are_used(monkeypatch):
    monkeypatch.setattr(wiki_source, "ARTICLES_SHA256", "other")
    with pytest.raises(DataUnavailable, match="expected checksum"):
        find_pages([], CACHE, 1)
    assert not list(CACHE.iterdir())
    (CACHE / "wiki_pages").mkdir()
    (CACHE / "wiki_pages/wiki_00.jsonl").write_bytes(PAGE_LINES)
    assert find_pages([], CACHE, 1) == CACHE / "wiki_pages"


@pytest.mark.parametrize(
    "names",
    [
        ["data/train.txt", "data/valid.txt", "data/test.txt"],
        ["eng.train", "eng.testa", "eng.testb.txt"],
        ["data/Train.TXT", "dev.txt", "test.txt"],
    ],
)
def test_own_splits_win(web, names):
    for name in names:
        Path(name).write_text(name)
    assert [*find_conll(DATA, CACHE).values()] == [*map(Path, names)]
    assert web.requests == []


def test_own_splits_are_never_mixed_with_downloads_or_guessed_at():
    Path("data/train.txt").write_text("a")
    with pytest.raises(InputError, match="but not valid.txt or dev.txt or eng.testa, nor test"):
        find_conll(DATA, CACHE)
    Path("eng.train").write_text("b")
    with pytest.raises(InputError, match="train.txt and eng.train differ"):
        find_conll(DATA, CACHE)


def test_own_pages_win(web, sample):
    shutil.make_archive("wiki_pages", "zip", sample, "wiki_pages")
    places = [WIKI, Path("wiki_pages.zip")]
    assert find_pages(places, CACHE, 1) == Path("wiki_pages.zip")
    shutil.copytree(sample / "wiki_pages", WIKI / "AA")
    assert find_pages(places, CACHE, 1) == WIKI
    assert web.requests == []


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "no_header.txt"])
def test_vector_files_read_as_gensim_wrote_them(name):
    keyed = KeyedVectors(3)
    keyed.add_vectors(["NA", '"', "é", "1"], np.random.default_rng(0).normal(size=(4, 3)))
    keyed.save_word2vec_format(name, binary=name == "v.bin", write_header=name[0] == "v")
    vectors = load_vectors(name)
    assert vectors.words == keyed.index_to_key
    assert np.array_equal(vectors.table, keyed.vectors)


@pytest.mark.parametrize("row", ["b 1 x", "b 1 nan", "b 1 2 3", "b"])
def test_a_bad_vector_is_refused(row):
    Path("v.txt").write_text(f"a 1 2\n{row}\n")
    with pytest.raises(InputError, match="v.txt: "):
        read_vectors(Path("v.txt"))


def test_cased_vectors_are_found_in_lower_case():
    Path("v.txt").write_text("Apple 1 2\r\napple 3 4\r\nPeru 5 6\r\n", encoding="utf-8-sig")
    assert read_vectors(Path("v.txt"))[["apple", "peru"]].tolist() == [[1, 2], [5, 6]]


def test_downloaded_vectors_are_parsed_once(monkeypatch):
    monkeypatch.setenv("NERLAB_DATA", str(CACHE))
    first = load_vectors("tiny")
    monkeypatch.delattr(KeyedVectors, "load_word2vec_format")
    again = load_vectors("tiny")
    assert (again.words, again.table.tolist()) == (first.words, [[1, 2], [3, 4]])


@pytest.mark.parametrize("name", ["my/vectors.txt", "glove-typo"])
def test_a_mistyped_name_is_the_users_to_mend(name):
    with pytest.raises(InputError, match=name) as caught:
        find_vectors(name, CACHE)
    assert not isinstance(caught.value, DataUnavailable)


def test_worldwide_is_checked_by_content_and_its_test_articles_are_left(
    server, tmp_path, monkeypatch
):
    names = {domain_source.shard(name := f"{number}.tsv"): name for number in range(60)}
    article = b"http://x\tO\n\nLima\tB-Facility\tB-Location\nat 4 pm\tO\nMay    B-Date\n"

    def serve(content):
        with tarfile.open(server.folder / "all.tar.gz", "w:gz") as archive:
            for shard, data in {0: content, 8: article, 9: b"\xff"}.items():
                member = tarfile.TarInfo(f"top/processed_annotated/{names[shard]}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))

    monkeypatch.setattr(domain_source, "WORLDWIDE_URL", f"{server.url}/all.tar.gz")
    monkeypatch.setattr(domain_source, "WORLDWIDE_SHA256", hashlib.sha256(article * 2).hexdigest())
    serve(article)
    [[sentence]], valid = domain_source.worldwide(tmp_path / "good")
    assert (sentence.words, valid) == (("Lima", "at 4 pm", "May"), [[sentence]])
    assert sentence.entities == ((0, 1, "LOC"), (2, 3, "DATE"))
    serve(b"changed")
    with pytest.raises(DataUnavailable, match="not the expected articles"):
        domain_source.worldwide(tmp_path / "bad")
