"""Choosing the types to give."""

import json
from pathlib import Path

import pytest

import nerlab

TEXT = "On 4 May, Ines Duarte paid $3 million in Peru. See https://x.org/a or ask ines@x.org."


def pairs(found):
    return [(entity.text, entity.label) for entity in found]


def test_the_default_is_four_types_and_others_come_on_request(bundled):
    assert bundled.labels == ["LOC", "MISC", "ORG", "PER"]
    assert pairs(bundled(TEXT)) == [("Ines Duarte", "PER"), ("Peru", "LOC")]
    assert pairs(nerlab.load(types="date, Money,URL,EMAIL,LOC")(TEXT)) == [
        ("4 May", "DATE"),
        ("$3 million", "MONEY"),
        ("Peru", "LOC"),
        ("https://x.org/a", "URL"),
        ("ines@x.org", "EMAIL"),
    ]


def test_the_choice_is_saved_and_covers_own_names(tmp_path):
    tagger = nerlab.load(names={"Peru": "Country", "May": "month"}, types=["country", "EMAIL"])
    tagger.save(tmp_path / "m")
    assert pairs(nerlab.load(tmp_path / "m")(TEXT)) == [
        ("Peru", "Country"),
        ("ines@x.org", "EMAIL"),
    ]


@pytest.mark.parametrize("types", [["PERSON"], [], ""])
def test_an_unknown_type_is_refused_with_the_choices(types):
    with pytest.raises(
        nerlab.InputError, match="choose from DATE, LOC, MISC, MONEY, ORG, PER, EMAIL"
    ):
        nerlab.load(types=types)


def test_the_commands_take_types(cli):
    Path("in.txt").write_text(TEXT)
    Path("gold.txt").write_text(
        cli("tag", "in.txt", "--types", "PER,DATE,URL", "--format", "conll").out
    )
    scores = json.loads(cli("evaluate", "gold.txt", "--types", "date,url", "--json").out)
    assert (scores["f1"], list(scores["types"])) == (1, ["DATE", "URL"])
