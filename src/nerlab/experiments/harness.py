"""One harness that fits, times and scores any tagger."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import pandas as pd
from joblib import Parallel, delayed

from nerlab.corpus.types import Document, Entity, Prediction
from nerlab.errors import worker_deaths_explained
from nerlab.experiments.jobs import fit_in_worker, packed
from nerlab.experiments.shelf import shelf_paths, shelve, shelved
from nerlab.models.tagger import Tagger

Model = TypeVar("Model", bound=Tagger)


class Trial(NamedTuple, Generic[Model]):
    """A fitted tagger, what it found in the validation set, its scores there, and its time."""

    tagger: Model
    found: Prediction
    scores: dict[str, float]
    seconds: float  # of training

    @property
    def f1(self) -> float:
        """The one number by which models are chosen."""
        return self.scores["f1"]


def run_trials(
    taggers: Mapping[str, Model],
    train: list[Document],
    valid: list[Document],
    workers: int,
    folder: Path | None = None,
) -> dict[str, Trial[Model]]:
    """Fit every tagger, `workers` at a time. A `folder` keeps each, for a run that is cut off."""
    # joblib replaces a worker that has grown, as loading TensorFlow makes it. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    paths = shelf_paths(folder, taggers, train, valid, fit_in_worker) if folder else {}
    # The last models of a study are the largest; starting with them keeps every core busy.
    names, kept, trials = list(reversed(list(taggers))), shelved(paths), dict[str, Trial[Model]]()
    parcels = [packed(train), packed(valid)]
    jobs = [delayed(fit_in_worker)(taggers[n], parcels) for n in names if n not in kept]
    with worker_deaths_explained():
        fresh = Parallel(workers, return_as="generator", batch_size=1)(jobs)
        for name in names:
            taggers[name].learned, plain, scores, seconds = outcome = kept.get(name) or next(fresh)
            if folder and name not in kept:
                shelve(outcome, paths[name])
            found = [[Entity(*entity) for entity in entities] for entities in plain]
            trials[name] = Trial(taggers[name], found, scores, seconds)
            progress = f"[{len(trials)}/{len(names)}] {name}: F1 {100 * scores['f1']:.2f}"
            print(f"{progress} in {seconds:.0f} s{' (kept)' * (name in kept)}", flush=True)
        next(fresh, None)  # lets joblib see that all is done
    return {name: trials[name] for name in taggers}


def best_name(trials: Mapping[str, Trial[Model]]) -> str:
    """The trial with the highest validation F1; of equals, the first."""
    return max(trials, key=lambda name: trials[name].f1)


def score_table(trials: Mapping[str, Trial[Model]], heading: str) -> pd.DataFrame:
    """One row a trial: validation precision, recall and F1, and the seconds of training."""
    rows = [
        {heading: name, **{f"valid_{k}": v for k, v in t.scores.items()}, "seconds": t.seconds}
        for name, t in trials.items()
    ]
    return pd.DataFrame(rows)
