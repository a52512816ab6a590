import json
import random
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nltk.chunk import ChunkScore, conlltags2tree
from seqeval.metrics import classification_report

from nerlab import Entity, Sentence
from nerlab.evaluation.analysis import error_analysis, token_accuracy
from nerlab.evaluation.counts import known_names

TAGS = ["O", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def write(name, *columns):
    sentences = zip(*columns, strict=True)
    blocks = ("".join(f"{' '.join(row)}\n" for row in zip(*s, strict=True)) for s in sentences)
    Path(name).write_text("\n".join(blocks))


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_seqeval_and_with_nltks_conlleval_measure(cli, seed):
    rng = random.Random(seed)
    gold = [rng.choices(TAGS, k=rng.randrange(1, 9)) for _ in range(40)]
    said = [[tag if rng.random() < 0.8 else rng.choice(TAGS) for tag in s] for s in gold]
    words = [[f"w{n}" for n in range(len(s))] for s in gold]
    write("gold", words, gold)
    write("said", words, [[tag.lower() for tag in s] for s in said])
    write("both", words, words, gold, said)
    ours, paired = (
        json.loads(cli("evaluate", *f, "--json").out) for f in (["gold", "said"], ["both"])
    )
    assert ours | {"system": ""} == paired | {"system": ""}
    rows = ours["types"] | {"micro avg": ours, "macro avg": ours["macro"]}
    report = classification_report(gold, said, output_dict=True)
    for name, row in rows.items():
        expected = [report[name][score] for score in ("precision", "recall", "f1-score")]
        assert [row["precision"], row["recall"], row["f1"]] == pytest.approx(expected)
    chunks = ChunkScore()
    for pair in zip(gold, said, strict=True):
        chunks.score(*(conlltags2tree([("w", "p", tag) for tag in tags]) for tags in pair))
    assert ours["f1"] == pytest.approx(chunks.f_measure())


def test_a_chunk_column_is_not_taken_for_the_truth(cli, sample):
    scores = json.loads(cli("evaluate", sample / "data/test.txt", "--json").out)
    assert scores["system"] == "The bundled model"
    assert scores["f1"] > 0.7


def test_a_system_that_found_nothing_must_be_declared(cli):
    Path("both").write_text("Peru B-LOC O\n")
    assert "pass --paired" in cli("evaluate", "both").err
    assert json.loads(cli("evaluate", "both", "--paired", "--json").out)["support"] == 1


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("\n\na O\nB O\n\nc O", "gold, line 2 has 'b', but other, line 4 has 'B'"),
        ("a O\nb O\nc O", "gold, line 3 has the end of a sentence, but other, line 3 has 'c'"),
        ("a O\nb O\n", "gold, line 4 has 'c', but other has no more tokens"),
    ],
)
def test_the_first_difference_in_tokens_is_named(cli, other, message):
    Path("gold").write_text("a B-X\nb O\n\nc O\n")
    Path("other").write_text(other)
    assert message in cli("evaluate", "gold", "other").err


def test_a_model_for_other_types_is_refused(cli):
    Path("gold").write_text("aspirin B-Drug\n")
    assert "finds LOC, MISC, ORG, PER, but gold has Drug" in cli("evaluate", "gold").err


def test_the_analysis_of_one_mistake_of_each_kind():
    true = [Entity(0, 1, "A"), Entity(2, 3, "A"), Entity(4, 6, "B"), Entity(7, 8, "B")]
    found = [[Entity(0, 1, "A"), Entity(2, 3, "B"), Entity(4, 5, "B"), Entity(9, 10, "A")]]
    sentence = Sentence(tuple("abcdefghij"), entities=tuple(true))
    known = known_names([[Sentence(("A",), entities=(Entity(0, 1, "B"),))]])
    mended = [[sentence._replace(entities=tuple(found[0]))]]
    tables = error_analysis([[sentence]], found, known, mended).values()
    types, intervals, matches, kinds, largest, confusion, novelty = (
        t.to_dict("list") for t in tables
    )
    assert types["f1"] == [0.5, 0, 0.25, 0.25]
    assert intervals["f1"] == [0.25, 1]
    assert matches["f1"] == [0.25, 0.5, 0.5, 0.75]
    assert list(kinds.values()) == [[1]] * 4
    assert list(confusion.values())[1:] == [[1, 0, 1], [1, 0, 0], [0, 1, "-"], [0, 1, "-"]]
    assert list(largest.values()) == [["A"], ["B"], [1], [1]]
    assert (novelty["f1"], novelty["support"]) == ([1, 0], [1, 3])
    accuracies = [token_accuracy([[sentence]], found, flag) for flag in (True, False)]
    assert accuracies == [0.6, 0.4]


def test_the_report_is_escaped_and_replaces_only_a_report(cli):
    Path("gold").write_text("<script> B-X<i>\n& O\n")
    Path("said").write_text("<script> O\n& B-X<i>\n")
    arguments = ["evaluate", "gold", "said", "--train", "gold", "--corrected", "said", "--report"]
    assert [cli(*arguments, "r.html").status for _ in range(2)] == [0, 0]
    page = BeautifulSoup(Path("r.html").read_bytes(), "html.parser")
    assert len(page.find_all("table")) == 7
    assert not page.select("script, mark i")
    assert [mark.text for mark in page.find_all("mark")] == ["<script> X<i>", "& X<i>"] * 2
    assert page.select("meta[name=viewport]")
    assert "is not a report" in cli(*arguments, "gold").err
    assert cli("evaluate", "gold", "gold", "--report", "r.html").status == 0
