"""Folders, tables, the user's own names, pandas and spaCy."""

import csv
import io
import json
import pickle
import random
from pathlib import Path

import pandas as pd
import pytest

import nerlab
from nerlab import InputError, Sentence

TABLE = 'id,Body,label\n=1+1,"She left Peru,\nthen Chile.",x\n2,,y\n-3,Ask Angela Merkel.,z\n'


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def rows(result):
    return list(csv.DictReader(io.StringIO(result.out.removeprefix("\ufeff"))))


def found(entities):
    return [(entity.text, entity.label) for entity in entities]


def test_a_folder_is_tagged_past_what_cannot_be_read(cli):
    Path("d/e").mkdir(parents=True)
    files = {"a.png": b"Oslo\0", "b.txt": b"She left Peru.", "e/c": b"To Chile.", ".x": b"\0"}
    for name, content in files.items():
        Path("d", name).write_bytes(content)
    result = cli("tag", "missing.txt", "d")
    assert [Path(record["file"]) for record in records(result)] == [Path("d/b.txt"), Path("d/e/c")]
    assert (result.status, result.err.count("\n")) == (1, 2)
    assert "missing.txt: No such" in result.err and "a.png, line 1: not plain" in result.err


def test_a_column_keeps_its_rows_fields(cli):
    Path("t.csv").write_text(TABLE)
    table = records(cli("tag", "t.csv", "--column", "body"))
    assert [(r["id"], r["label"], r["line"], len(r["entities"])) for r in table] == [
        ("=1+1", "x", 2, 2),
        ("2", "y", 4, 0),
        ("-3", "z", 5, 1),
    ]
    table = rows(cli("tag", "t.csv", "--column", "body", "--format", "csv"))
    assert [(r["id"], r["row_label"], r["text"], r["label"]) for r in table] == [
        ("'=1+1", "x", "Peru", "LOC"),
        ("'=1+1", "x", "Chile", "LOC"),
        ("-3", "z", "Angela Merkel", "PER"),
    ]
    assert "has no column 'text'" in cli("tag", "t.csv", "--column", "text").err


def test_json_rows_may_differ(cli):
    Path("t").write_text('{"id": 1, "t": null}\n\n{"id": 2, "t": "To Chile.", "n": [1]}\n')
    assert [r["id"] for r in records(cli("tag", "t", "--column", "t"))] == [1, 2]
    [row] = rows(cli("tag", "t", "--column", "t", "--format", "csv"))
    assert (row["line"], row["id"], row["other_fields"]) == ("3", "2", '{"n": [1]}')


def test_csv_rows_point_into_the_input(cli):
    Path("a").write_text(text := "She left Peru.\n\nAsk Angela Merkel.\n")
    for options in ([], ["--lines"]):
        table = rows(cli("tag", "a", "--format", "csv", *options))
        assert [(r["line"], text[int(r["start"]) : int(r["end"])]) for r in table] == [
            ("1", "Peru"),
            ("3", "Angela Merkel"),
        ]


def test_missing_values_and_a_table_of_entities(bundled):
    texts = pd.Series(["She left Peru.", None, float("nan"), pd.NA, "To Chile."], list("abcde"))
    assert [len(entities) for entities in bundled.pipe(texts)] == [1, 0, 0, 0, 1]
    assert bundled.entity_table(texts).text.to_dict() == {"a": "Peru", "e": "Chile"}
    assert bundled.entity_table(list(texts)).index.tolist() == [0, 4]
    assert bundled.entity_table([]).shape == (0, 5)


def test_names_add_retype_and_forbid_and_are_saved(cli):
    Path("n").write_text("phrase\ttype\r\nblue widget\tPRODUCT\r\n\r\nPeru\torg\r\nChile\tO\r\n")
    text = "Angela Merkel sent a blue widget from Peru to Chile."
    expected = [("Angela Merkel", "PER"), ("blue widget", "PRODUCT"), ("Peru", "ORG")]
    tagger = nerlab.load(names="n")
    tagger.save("m")
    for same in (tagger, nerlab.load("m"), pickle.loads(pickle.dumps(tagger))):
        assert (found(same(text)), same.labels[-1]) == (expected, "PRODUCT")
    sentence = Sentence(tuple(text[:-1].split()))
    assert [(sentence.text(e), e.label) for e in tagger.predict([[sentence]])[0]] == expected
    assert found(nerlab.load("m", {"Peru": "O"})(text)) == expected[:2]
    Path("a").write_text(text)
    assert "[blue widget PRODUCT]" in cli("tag", "a", "--names", "n", "--format", "text").out


@pytest.mark.parametrize("content", ["Peru\tLOC\nLima\n", "Peru\tLOC\nPeru\tORG\n"])
def test_a_faulty_list_of_names_gives_its_line(tmp_path, content):
    (tmp_path / "n").write_text(content)
    with pytest.raises(InputError, match="n, line 2"):
        nerlab.load(names=tmp_path / "n")


def test_names_match_as_a_search_of_every_phrase_does(bundled):
    rng, words = random.Random(0), ["red", "old", "cup", "tin"]
    names = {" ".join(rng.choices(words, k=rng.randint(1, 3))): rng.choice("XY") for _ in range(8)}
    tagger = bundled.with_names(names)
    for _ in range(30):
        rest = own = rng.choices(words, k=10)
        expected = []
        while rest:
            size = max((n for n in (1, 2, 3) if " ".join(rest[:n]) in names), default=0)
            expected += [(" ".join(rest[:size]), names[" ".join(rest[:size])])] if size else []
            rest = rest[size or 1 :]
        assert [pair for pair in found(tagger(" ".join(own))) if pair[1] in "XY"] == expected


def test_spacy_finds_the_component_and_saves_it(tmp_path):
    spacy = pytest.importorskip("spacy")
    (names := tmp_path / "n").write_text("widget\tPRODUCT\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("nerlab", config={"names": str(names)})
    nlp.to_disk(tmp_path / "saved")
    names.unlink()
    texts = ["Angela Merkel has a widget.", "", "She left Peru."]
    for pipeline in (nlp, spacy.load(tmp_path / "saved")):
        for docs in (pipeline.pipe(texts), map(pipeline, texts)):
            assert [[(e.text, e.label_) for e in doc.ents] for doc in docs] == [
                [("Angela Merkel", "PER"), ("widget", "PRODUCT")],
                [],
                [("Peru", "LOC")],
            ]
