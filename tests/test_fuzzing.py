"""Seeded random input for the readers, the link pattern and the tokenisers."""

import gzip
import io
import json
import random
import re
import warnings
import zipfile
from contextlib import suppress

import pytest

from nerlab import InputError, read_conll
from nerlab.corpus.lines import logical_lines
from nerlab.corpus.segmenting import segment
from nerlab.corpus.tokens import INVISIBLE
from nerlab.corpus.types import sentences_of
from nerlab.gazetteer.building import build_gazetteer
from nerlab.gazetteer.links import LINK, clean_phrase
from nerlab.models.tweets.tokens import segment_tweets
from nerlab.resources.vector_source import read_vectors

SCRAPS = [
    *"aZ9_ .,-'\"@#&<>:;()/\\$!?*^\t\n\r\0\x1c\x85\xa0\xad\u0301\u200d\u2028\ufeffé’😀🇵",
    *["www.", "http://", ".com", "n't", "Mr", "&lt;", "&amp;", 'a href="', "<a ", "</a>", '">'],
]
PAGE = {
    "title": "Peru",
    "text": 'It is near <a href="Chile">Chile</a> and <a href="B">Bolivia</a>.',
}


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randrange(1, 4)):
        place = rng.randrange(len(data) + 1)
        scrap = rng.choice([b"", rng.randbytes(1), rng.choice(SCRAPS).encode(), b"\\ud800"])
        data[place : place + rng.choice([0, 1, 1, 5])] = scrap
    return bytes(data)


def test_a_mutated_conll_file_is_refused_by_name_or_keeps_every_token(tmp_path, sample):
    rng, path, refused = random.Random(0), tmp_path / "in.txt", 0
    clean = b"".join((sample / "data/train.txt").read_bytes().splitlines(True)[:30])
    for _ in range(1500):
        path.write_bytes(data := mutated(clean, rng))
        try:
            with warnings.catch_warnings(record=True, action="always") as warned:
                words = [word for s in sentences_of(read_conll(path)) for word in s.words]
        except InputError as error:
            assert str(error).startswith(f"{path}, line ")
            refused += 1
            continue
        if data.isascii() and not warned:  # of an empty token
            rows = [
                re.findall(rb"[^ \t]+", line) for line in data.splitlines() if line.decode().strip()
            ]
            assert words == [
                row[0].decode() for row in rows if not row[0].startswith(b"-DOCSTART-")
            ]
    assert 300 < refused < 1200


def zipped(data):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr(zipfile.ZipInfo("p.json"), data)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("p.jsonl", json.dumps(PAGE).encode()),
        ("p.txt", f'<doc id="1" title="Peru">\n{PAGE["text"]}\n</doc>'.encode()),
        ("p.html", f"<html><title>Peru</title><p>{PAGE['text']}</p></html>".encode()),
        ("p.gz", gzip.compress(json.dumps(PAGE).encode(), mtime=0)),
        ("p.zip", zipped(json.dumps(PAGE))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mutated_pages_give_names_or_a_message(tmp_path, name, clean):
    rng, path, whole = random.Random(0), tmp_path / name, 0
    for _ in range(400):
        path.write_bytes(mutated(clean, rng))
        with suppress(InputError):
            names, _ = build_gazetteer(path)
            assert "\n".join(names).encode().decode().splitlines() == names
            if name.endswith(("gz", "zip")):  # they have a checksum
                assert names == ["Bolivia", "Chile", "Peru"]
            whole += names == ["Bolivia", "Chile", "Peru"]
    assert 5 < whole < 350  # neither is all refused, nor does no mutation matter


def test_mutated_vectors_are_a_table_or_a_message(tmp_path):
    rng, path, read = random.Random(0), tmp_path / "v.txt", 0
    for _ in range(600):
        path.write_bytes(data := mutated(b"the 0.5 -1 2\nof 1 2 3e-2\nPeru 4 5 6\n", rng))
        with suppress(InputError):
            vectors = read_vectors(path)
            if data.endswith(b"\nPeru 4 5 6\n") and vectors.vector_size == 3:
                assert vectors["peru"].tolist() == [4, 5, 6]
                read += 1
    assert 20 < read < 400


def test_links_are_found_whatever_stands_around_them():
    rng, harmless = random.Random(0), [scrap for scrap in SCRAPS if "href" not in scrap]
    for _ in range(1000):
        names = [f"Name {number}" for number in range(rng.randrange(4))]
        forms = ['<a href="x">{}</a>', '<a href="x%20y" title="z">{}</a>']
        parts = [rng.choice(forms).format(name) for name in names] + ['<area href="x">no</a>']
        text = "".join("".join(rng.choices(harmless, k=6)) + part for part in parts)
        assert LINK.findall(text) == names


def assert_covered(cut, text):
    _, starts, ends = cut([text])
    tokens = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    assert all(tokens)
    assert "".join("".join(tokens).split()) == "".join(INVISIBLE.sub("", text).split())


@pytest.mark.parametrize("cut", [segment, segment_tweets])
def test_tokens_cover_any_text(cut):
    rng = random.Random(0)
    for _ in range(1500):
        assert_covered(cut, "".join(rng.choices(SCRAPS, k=rng.randrange(25))))


@pytest.mark.parametrize(
    "unit",
    ["a", "a.", "a@", "a-", "www.", " ", "\r", ":)", "o_", "<a", 'a href="x" ', 'a href="x">'],
)
def test_long_repetitions_come_through(unit):
    """A pattern that went back over its input would need hours for these."""
    text = unit * (300_000 // len(unit)) + "!"
    assert_covered(segment, text)
    assert_covered(segment_tweets, text)
    assert [end for _, end in logical_lines(text)] == [len(text)]
    assert LINK.findall(text * 9) == LINK.findall(f"<{unit}" * 200_000) == []
    assert clean_phrase(text).endswith("!")
