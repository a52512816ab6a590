import itertools
import random
import subprocess
import sys
import textwrap
from dataclasses import asdict

import numpy as np
import pytest
from bs4 import BeautifulSoup

import nerlab
from nerlab.corpus.types import sentences_of
from nerlab.decoding.calibration import platt_scaling, sigmoid
from nerlab.evaluation.counts import span_scores
from nerlab.models import base
from nerlab.models.model_file import BUNDLED, read_model

NEWS = "Angela Merkel flew from São Paulo to New York with Lufthansa on Monday."
NAMES = [("Angela Merkel", "PER"), ("São Paulo", "LOC"), ("New York", "LOC"), ("Lufthansa", "ORG")]


def named(entities):
    return [(entity.text, entity.label) for entity in entities]


@pytest.mark.parametrize("recase", [str, str.lower, str.upper, str.title])
def test_any_case_works(bundled, recase):
    assert named(bundled(recase(NEWS))) == [(recase(text), label) for text, label in NAMES]


def test_offsets_are_exact(bundled):
    text = f"\ufeff👩‍👩‍👧 “It’s late,” she said.\r\n\r\n{NEWS}\r\nMr. Smith’s plane left Peru.\r\n"
    entities = bundled(text)
    assert named(entities) == [*NAMES, ("Smith", "PER"), ("Peru", "LOC")]
    assert all(text[e.start : e.end] == e.text and 0.3 < e.confidence <= 1 for e in entities)


def test_a_text_longer_than_a_batch_loses_nothing(bundled):
    text = f"{NEWS} " * 15_000
    entities = bundled(text)
    assert named(entities) == NAMES * 15_000
    assert entities[-1].start == text.rindex("Lufthansa")


def test_pipe_equals_single_calls_on_odd_texts(bundled):
    rng = random.Random(0)
    parts = [*NEWS.split(), "\n", "\n\n", "\ud800", "\0", "🇵🇪", "-", "", "\u200b", "PERU", "´"]
    texts = [" ".join(rng.choices(parts, k=rng.randrange(20))) for _ in range(150)]
    for together, text in zip(bundled.pipe(texts), texts, strict=True):
        alone = bundled(text)
        assert [e[:4] for e in together] == [e[:4] for e in alone]
        assert [e[4] for e in together] == pytest.approx([e[4] for e in alone], abs=2e-4)


def test_pipe_streams(bundled):
    assert named(next(bundled.pipe(itertools.repeat(NEWS)))) == NAMES


def test_wrong_types_are_named(bundled):
    with pytest.raises(TypeError, match="got float"):
        list(bundled.pipe(["a", 1.5]))
    with pytest.raises(TypeError, match="many texts"):
        list(bundled.pipe(NEWS))


def test_predict_gives_a_list_for_every_sentence_in_any_batch_size(bundled, train, monkeypatch):
    documents = [[], [nerlab.Sentence(())], *train]
    found = bundled.predict(documents)
    assert span_scores(documents, found)["f1"] > 0.75
    monkeypatch.setattr(base, "BATCH_SCORES", 850)
    assert bundled.predict(documents) == found
    assert len(found) == len(sentences_of(documents))
    assert bundled.predict([]) == []


def test_markup_and_control_codes_stay_text(bundled):
    text = f"<script>alert(1)</script> &amp; \x1b[2J. {NEWS}"
    page = BeautifulSoup(bundled(text)._repr_html_(), "html.parser")
    assert {tag.name for tag in page.find_all()} == {"p", "mark", "b"}
    assert page.text.startswith("<script>alert(1)</script> &amp;")
    assert "\x1b" not in bundled(text).to_text(in_terminal=True)


def test_calibration_recovers_a_known_line():
    rng = np.random.default_rng(0)
    x = rng.normal(2, 4, 20_000)
    _, slope, bias = platt_scaling(x, rng.random(len(x)) < sigmoid(0.5 * x - 1))
    assert (slope, bias) == pytest.approx((0.5, -1), abs=0.06)


def test_the_bundled_model_is_small_and_holds_no_text(bundled):
    assert BUNDLED.stat().st_size < 25_000_000

    def strings(item):
        if isinstance(item, np.ndarray):
            assert item.dtype.kind in "iuf"
        elif isinstance(item, dict | list):
            for part in item.values() if isinstance(item, dict) else item:
                yield from strings(part)
        elif isinstance(item, str):
            yield item

    layers = strings(asdict(bundled.model.state_.architecture))
    expected = {"student", *bundled.model.state_.tags, *layers, "DATE", "MONEY"}
    assert set(strings(read_model(BUNDLED))) == expected


@pytest.mark.parametrize("model", [[], ["--model", "tests/tagging/format_1/tweets.model"]])
def test_tagging_a_sentence_imports_nothing_heavy(model, root):
    code = "import sys; from nerlab.cli.main import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, "tag", *model]
    done = subprocess.run(command, input=NEWS.encode(), capture_output=True, cwd=root)
    record, modules = done.stdout.decode().splitlines()
    assert "Lufthansa" in record
    assert not {"tensorflow", "keras", "numba", "pandas", "sklearn", "nltk"} & set(modules.split())


def test_colour_codes_are_no_part_of_a_name(bundled):
    text = "\x1b[1;32mAngela Merkel\x1b[0m flew to \x1b[31m\x1b[KLima\x1b[m."
    assert [text[e.start : e.end] for e in bundled(text)] == ["Angela Merkel", "Lima"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Hi Tom,\nsee you.", ["Tom"]),
        ("Dear Anna Berg,", ["Anna Berg"]),
        ("Ask Anna Berg Anna.Berg@example.com or @Tom_Lee today.", ["Anna Berg"]),
        ("We met _Anna Berg_ of __Siemens__ in **Lima**.", ["Anna Berg", "Siemens", "Lima"]),
        ("Anna Berg\tLima\nTom Lee\tOslo", ["Anna Berg", "Lima", "Tom Lee", "Oslo"]),
        ("They had come to Ams-\nterdam on Monday.", ["Ams-\nterdam"]),
    ],
)
def test_everyday_text(bundled, text, names):
    assert [entity.text for entity in bundled(text)] == names


def test_a_dateline_is_a_place_and_an_agency(bundled):
    found = bundled("LONDON (Reuters) - It rained.")
    assert named(found) == [("LONDON", "LOC"), ("Reuters", "ORG")]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_change_no_entity(bundled, train, line_end):
    text = "\n\n".join(textwrap.fill(" ".join(s.words), 40) for s in sentences_of(train) * 4)
    unix, other = bundled(text), bundled(text.replace("\n", line_end))
    assert [(e.text.replace(line_end, "\n"), *e[3:]) for e in other] == [e[2:] for e in unix]
    assert all(other.source[e.start : e.end] == e.text for e in other)
    assert any(line_end in entity.text for entity in other)
