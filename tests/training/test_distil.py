"""`nerlab distil` and `nerlab bundle`, from end to end on tiny data."""

import json
from pathlib import Path

import numpy as np
import pytest

import nerlab
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.comparing import answers, retyped, with_answers
from nerlab.evaluation.counts import span_scores
from nerlab.resources.domain_source import Splits
from nerlab.resources.vectors import Vectors
from nerlab.training import teacher_labels
from nerlab.training.everyday_text import everyday_documents
from nerlab.training.link_boundaries import with_link_boundaries

trainer = pytest.importorskip("nerlab.models.distilled.trainer")


@pytest.fixture(scope="module")
def texts(train, valid):
    return [" ".join(s.words) for s in sentences_of(train + valid)]


@pytest.fixture(scope="module")
def teacher(train):
    """It has types of its own, in lower case."""
    renamed = {"per": "someone", "loc": "place", "org": "O", "misc": "O"}
    documents = with_answers(train, retyped(answers(train), renamed))
    return nerlab.train(documents, documents, "hmm")


def test_the_command_learns_a_teachers_types_and_those_of_labelled_files(cli, teacher, texts):
    teacher.save("slow.model")
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("\r\n".join(texts), encoding="utf-16")
    Path("own.txt").write_text("We O\nsold O\na O\nwidget B-Thing\nto O\nAda B-SOMEONE\n\n" * 20)
    options = "--lines", "--labelled", "own.txt", "-o", "fast.model"
    done = cli("distil", "slow.model", "texts", *options)
    assert "Agreement with the teacher" in done.out and "Labelling" in done.err
    assert {p.name for p in Path().iterdir()} == {"slow.model", "fast.model", "texts", "own.txt"}
    student = nerlab.load("fast.model")
    assert student.labels == ["Thing", "place", "someone"]
    assert student.validation["f1"] > 0.7
    assert [e.label for e in student("We sold a widget to Ada")] == ["Thing", "someone"]


def test_an_interrupted_run_resumes_to_the_same_weights(teacher, texts, tmp_path, monkeypatch):
    def table():
        return nerlab.distil(teacher, texts[:40], work_folder=tmp_path / "w").model.state_.table

    def save_then_stop(checkpoint):
        saves.append(save(checkpoint))
        if len(saves) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "LEAST_STEPS", 6)
    whole, save, saves = table(), trainer.Checkpoint.save_if_due, []
    monkeypatch.setattr("nerlab.models.checkpoints.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer.Checkpoint, "save_if_due", save_then_stop)
    with pytest.raises(KeyboardInterrupt):
        table()
    monkeypatch.setattr(teacher_labels, "teacher_scores", None)  # its labels are kept
    assert np.array_equal(table(), whole)
    assert len(saves) <= 7 and not list(tmp_path.iterdir())


def test_labels_are_kept_for_the_same_teacher_and_text_only(bundled, teacher, tmp_path):
    first, second = teacher_labels.Labeller(bundled, tmp_path, False).label(
        ["She left Peru. It rained.", " ", "Ask Tom Hardy."]
    )
    assert [s.entities for s in first.document] == [((2, 3, "LOC"),), ()]
    assert second.targets.max(axis=1).tolist() == [1] * 4
    for tagger, text in ((bundled, "Ask Ada."), (teacher, "Ask Ada."), (bundled, "Ask Ada.")):
        teacher_labels.Labeller(tagger, tmp_path, False).label([text])
    assert len(list(tmp_path.iterdir())) == 3


def test_bad_input_is_refused_in_one_line(cli, teacher):
    teacher.save("slow.model")
    inputs = {"empty": b" \n", "binary": b"a\0b", "dull": b"of the\n"}
    for name, content in inputs.items():
        Path(name).write_bytes(content)
    causes = {
        "empty": "no text",
        "binary": "not plain text",
        "dull": "no entity",
        "lost": "No such",
    }
    for name, cause in causes.items():
        done = cli("distil", "slow.model", name, "-o", "fast.model")
        assert (done.status, cause in done.err.splitlines()[-1]) == (1, True), name
    assert "also an input" in cli("distil", "slow.model", "dull", "-o", "slow.model").err
    assert {p.name for p in Path().iterdir()} == {"slow.model", *inputs}
    with pytest.raises(nerlab.InputError, match="over the limit"):
        nerlab.distil(teacher, ["a " * 20_000_000])


def test_a_link_settles_a_doubt_but_not_a_certainty():
    tags, words = ["O", "B-X", "I-X", "E-X", "S-X"], ("Bank", "of", "Peru")
    text = teacher_labels.segment([" ".join(words)]).flat
    for doubt, expected in ((-1, [(0, 3, "X")]), (-12, [(0, 1, "X"), (2, 3, "X")])):
        scores = np.array([[-20, 0, -20, -20, 0], [0, -20, doubt, -20, -20], [-20, -20, -20, 0, 0]])
        [example] = teacher_labels.as_examples(text, scores, tags)
        assert len(example.document[0].entities) == 2
        linked = with_link_boundaries(example, ["Bank of Peru"], tags)
        assert list(linked.document[0].entities) == expected


def test_made_up_text_labels_its_names_and_nothing_else(train):
    known = {
        word.lower() for s in sentences_of(train) for e in s.entities for word in s.text(e).split()
    }
    made = sentences_of(everyday_documents(train, 300))
    found = [(e.label, s.text(e)) for s in made for e in s.entities]
    names = {word for label, text in found if label != "MONEY" for word in text.lower().split()}
    assert names - known <= {"reuters", "ap", "afp", "bloomberg", "xinhua", "cnn"}
    assert {label for label, _ in found} == {"PER", "ORG", "LOC", "MONEY"}
    assert all(any(map(str.isdigit, text)) for label, text in found if label == "MONEY")


@pytest.mark.parametrize("base", ["Bert"], indirect=True)
def test_bundle_runs_whole_and_keeps_its_steps(cli, base, sample, train, valid, texts, monkeypatch):
    from nerlab.training import bundling

    optional = nerlab.Entity(0, 2, "MONEY"), nerlab.Entity(3, 4, "DATE")
    date = nerlab.Sentence(("$", "5", "on", "Monday"), entities=optional)
    sets = dict.fromkeys(bundling.GOLD_REPEATS, Splits(train[:4], valid))
    sets["Worldwide"] = Splits([*train, [date] * 9], valid)
    vectors = Vectors(["the", "peru"], np.eye(2, dtype=np.float32))
    text = bundling.Unlabelled([(texts[0], ["New York"])], texts[1:5], texts[5:9], texts[9:12])
    sources = bundling.Sources(sets, sample / "wiki_pages", vectors, text)
    monkeypatch.setenv("NERLAB_DATA", "data")
    monkeypatch.setattr(bundling, "public_sources", lambda folder: sources)
    monkeypatch.setattr(bundling, "TEACHER", {"base": base, "epochs": 1})
    monkeypatch.setattr(bundling, "EVERYDAY_DOCUMENTS", 20)
    assert cli("bundle", "-o", "new.model").status == 0
    tagger = nerlab.load("new.model")
    assert (tagger.labels, tagger.available_types[0]) == (["LOC", "MISC", "ORG", "PER"], "DATE")
    assert span_scores(valid, tagger.predict(valid))["f1"] == tagger.validation["f1"] > 0.5
    kept = {path.suffix or path.name for path in Path("data/bundle").iterdir()}
    assert kept == {".model", ".labels", "lexicon"}
    assert json.loads(cli("tag", "--model", "new.model", sample / "README.md").out.split("\n")[0])
    assert "not a transformer" in cli("bundle", "--teacher", "new.model", "-o", "other").err
