"""One harness that fits, times and scores any tagger."""

import time
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import pandas as pd
from joblib import delayed

from nerlab.corpus.types import Document, Entity, Prediction
from nerlab.evaluation.scores import entity_scores
from nerlab.workers import worker_pool


class Tagger(Protocol):
    """As in scikit-learn, what `fit` learns is kept in attributes whose names end in `_`."""

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Learn from `train`; `valid` may only be used to choose when to stop."""

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""


class Trial(NamedTuple):
    """A fitted tagger, what it found in the validation set, its scores there, and its time."""

    tagger: Any
    found: Prediction
    scores: dict[str, float]
    seconds: float  # of training

    @property
    def f1(self) -> float:
        """Return the one number by which models are chosen."""
        return self.scores["f1"]


def fit_in_worker(tagger: Tagger, train: list[Document], valid: list[Document]) -> tuple[Any, ...]:
    """Do one trial's work in another process, and send back what was learnt and found."""
    start = time.perf_counter()
    tagger.fit(train, valid)
    seconds = time.perf_counter() - start
    # An instance of one of this notebook's classes would bring a stale copy of the class back
    # with it, and later edits would have no effect. So neither the tagger nor an Entity is sent.
    learnt = {name: value for name, value in vars(tagger).items() if name.endswith("_")}
    spans = [[tuple(entity) for entity in entities] for entities in tagger.predict(valid)]
    return learnt, spans, seconds


def run_trials(
    taggers: Mapping[str, Tagger], train: list[Document], valid: list[Document], workers: int
) -> dict[str, Trial]:
    """Fit every tagger, `workers` at a time, and report them in order as they finish."""
    # joblib replaces a worker that has grown, as loading TensorFlow makes it. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    jobs = (delayed(fit_in_worker)(tagger, train, valid) for tagger in taggers.values())
    finished = worker_pool(workers, return_as="generator", batch_size=1)(jobs)
    trials: dict[str, Trial] = {}
    for name, (learnt, spans, seconds) in zip(taggers, finished, strict=True):
        vars(taggers[name]).update(learnt)
        found = [[Entity(*span) for span in sentence] for sentence in spans]
        trials[name] = Trial(taggers[name], found, entity_scores(valid, found), seconds)
        score = f"F1 {100 * trials[name].f1:.2f} in {seconds:.0f} s"
        print(f"[{len(trials)}/{len(taggers)}] {name}: {score}", flush=True)
    return trials


def best_name(trials: Mapping[str, Trial]) -> str:
    """Name the trial with the highest validation F1; of equals, the first."""
    return max(trials, key=lambda name: trials[name].f1)


def score_table(trials: Mapping[str, Trial], heading: str) -> pd.DataFrame:
    """Make a row for each trial: validation precision, recall and F1, and seconds of training."""
    scores = pd.DataFrame(trial.scores for trial in trials.values()).add_prefix("valid_")
    scores.insert(0, heading, list(trials))
    return scores.assign(seconds=[trial.seconds for trial in trials.values()])
