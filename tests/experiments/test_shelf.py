import os
import subprocess
import sys
import threading

import pytest

from nerlab import InputError
from nerlab.experiments.fingerprints import content_hash
from nerlab.experiments.harness import run_trials
from nerlab.models.hmm import Hmm
from nerlab.models.most_frequent import MostFrequentTag

PROGRAM = """
import functools, re
from dataclasses import dataclass
import numpy as np

NAMES, PATTERN, TABLE, UNUSED = {"Peru", "Chile", "Mali"}, re.compile("a+"), np.arange(3), 1

@functools.cache
def helper(word, limit=3):
    return len(word) > limit and odd(word)

def odd(word):
    return not helper(word[1:])

def maker(size):
    return lambda words: [helper(w) or w[:size] in NAMES or PATTERN.match(w) for w in words]

class Base:
    @property
    def first(self):
        return TABLE[0]

@dataclass
class Model(Base):
    feature: object
    rate: float = 0.1

model = Model(maker(4))
"""


def program_hash(source):
    names = {"__name__": "__main__"}
    exec(source, names)
    return content_hash(names["model"])


@pytest.mark.parametrize(
    "edit",
    [
        ('"Mali"', '"Togo"'),
        ('"a+"', '"a*"'),
        ("arange(3)", "arange(1, 4)"),
        ("limit=3", "limit=4"),
        ("> limit", ">= limit"),
        ("word[1:]", "word[2:]"),
        ("maker(4)", "maker(5)"),
        ("TABLE[0]", "TABLE[1]"),
        ("0.1", "0.2"),
        (".match", ".search"),
    ],
)
def test_any_edit_that_a_model_can_reach_changes_its_hash(edit):
    assert program_hash(PROGRAM) == program_hash(PROGRAM) != program_hash(PROGRAM.replace(*edit))


def test_other_edits_and_other_processes_do_not():
    assert program_hash(PROGRAM) == program_hash("\n# A note\n" + PROGRAM.replace("), 1", "), 2"))
    code = (
        f"{PROGRAM}from {content_hash.__module__} import content_hash\nprint(content_hash(model))"
    )
    hashes = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(hashes) == 1


def test_what_cannot_be_looked_into_never_matches():
    lock = threading.Lock()
    assert content_hash(lock) != content_hash(lock)


def test_kept_models_answer_only_the_same_study(train, valid, tmp_path, capsys):
    def study(documents=train, held=valid, classes=True):
        taggers = {"hmm": Hmm(classes), "frequent": MostFrequentTag()}
        trials = run_trials(taggers, documents, held, 1, tmp_path / "kept")
        answers = [
            (trial.found, trial.scores, trial.tagger.predict(train)) for trial in trials.values()
        ]
        return answers, capsys.readouterr().out.count("(kept)")

    answers, kept = study()
    assert (kept, study()) == (0, (answers, 2))
    assert study(documents=train[1:])[1] == study(held=valid[1:])[1] == study(classes=False)[1] == 0


def test_a_folder_that_cannot_be_written_is_named(train, valid, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot keep a model in"):
        run_trials({"hmm": Hmm()}, train, valid, 1, tmp_path / "file")
