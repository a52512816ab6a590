"""Models saved in format 1 must go on giving these answers; never remake the files in `format_1`.

A model stores hashes of what the features compute, so changing a feature breaks it silently.
"""

import json
from pathlib import Path

import pytest

import nerlab

FOLDER = Path(__file__).with_name("format_1")
STORED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", STORED["answers"])
def test_a_stored_model_gives_its_stored_answers(kind, request, monkeypatch, tmp_path):
    if kind == "token":
        request.getfixturevalue("real_data")
    if kind == "transformer":
        network = pytest.importorskip("nerlab.models.transformer.network")
        monkeypatch.setattr(network, "has_bfloat16", lambda: False)  # the same on any hardware
    text = STORED["text"] + (f"\n{STORED['tweets']}" if kind == "tweets" else "")
    tagger = nerlab.load(FOLDER / f"{kind}.model")
    found, expected = tagger(text), STORED["answers"][kind]
    tagger.save(tmp_path / "again.model")
    assert nerlab.load(tmp_path / "again.model")(text) == found
    assert [list(entity[:4]) for entity in found] == [entity[:4] for entity in expected] != []
    assert [e.confidence for e in found] == pytest.approx([e[4] for e in expected], abs=1e-3)
