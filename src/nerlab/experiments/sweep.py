"""Running window classifiers for NER, POS tags or chunks, as YAML files describe them."""

import json
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import effective_n_jobs

from nerlab.corpus.conll import rows_to_documents
from nerlab.corpus.conll_rows import Row, checked_rows, conll_rows, is_token_row
from nerlab.corpus.types import Document
from nerlab.errors import InputError
from nerlab.evaluation.analysis import token_accuracy
from nerlab.evaluation.scores import entity_scores
from nerlab.evaluation.tables import readable, table_rows
from nerlab.experiments.harness import run_trials
from nerlab.experiments.study_plots import plot_windows
from nerlab.experiments.sweep_config import read_sweep
from nerlab.files import check_writable, replacing
from nerlab.models.window import WindowClassifier, WindowSettings, vector_table
from nerlab.resources.conll_source import SPLIT_NAMES, downloaded_split, own_splits
from nerlab.resources.folder import download_folder
from nerlab.resources.vectors import find_vectors, read_vectors

Run = dict[str, Any]


def dataset_files(config: Path, name: str) -> tuple[Path, ...]:
    """The three splits. A relative path counts from the YAML file."""
    folder = config.parent / Path(name).expanduser()
    splits = own_splits([folder])
    if not splits and name.lower() == "conll2003":
        remedy = "Set path_dataset to a folder with the three splits."
        splits = {
            split: downloaded_split(split, download_folder(), remedy) for split in SPLIT_NAMES
        }
    if not splits:
        raise InputError(f"{config}: path_dataset: {folder} has no train.txt, valid.txt, test.txt")
    return tuple(source.path for source in splits.values())


def vectors_file(config: Path, name: str) -> Path:
    own = config.parent / Path(name).expanduser()
    try:
        return own if own.is_file() else find_vectors(name, download_folder()).path
    except InputError as error:
        raise InputError(f"{config}: path_vectors: {error}") from None


def task_documents(path: Path, task: str) -> list[Document]:
    """The task's labels as entities. A POS tag is an entity of one word, so its F1 is accuracy."""
    rows = conll_rows(path)
    if task != "ner" and max(map(len, rows)) < (4 if task == "chunk" else 3):
        raise InputError(f"{path}: has no column for the task {task}")

    def for_task(row: Row) -> Row:
        return row[0], f"B-{row[1]}" if task == "pos" else row[2 if task == "chunk" else -1]

    rows = [for_task(row) if is_token_row(row) else row for row in rows]
    return rows_to_documents(checked_rows(path, rows) if task == "chunk" else rows)


def window_settings(run: Run) -> WindowSettings:
    given = WindowSettings(**{key: run[key] for key in WindowSettings._fields if key in run})
    hidden = given.hidden if run["algorithm"] == "MLP" else 0
    return given._replace(hidden=hidden, one_against_rest=run.get("multi_class") == "ovr")


def sweep_table(configs: list[Path], jobs: int = -1) -> pd.DataFrame:
    """One row a run. Every file is read before the first model is trained."""
    documents, datasets = cache(task_documents), cache(dataset_files)
    vectors = cache(lambda path: vector_table(read_vectors(path)))
    runs, find = (
        [(config, run) for config in configs for run in read_sweep(config)],
        cache(vectors_file),
    )
    groups: dict[tuple[Any, ...], dict[str, tuple[Run, WindowClassifier]]] = {}
    for number, (config, run) in enumerate(runs, 1):
        files = datasets(config, run["path_dataset"])
        for path in files:
            documents(path, run["task"])
        table = vectors(find(config, run["path_vectors"]))
        tagger = WindowClassifier(table, window_settings(run), run.get("seed", 0))
        name = f"run {number}, {run['task']} {run['algorithm']} ±{run['window']}"
        group = groups.setdefault((files, run["task"], run.get("train_on_valid", False)), {})
        group[name] = {"run": number} | run, tagger

    rows = []
    for (files, task, merged), group in groups.items():
        train, valid, test = (documents(path, task) for path in files)
        taggers = {name: tagger for name, (_, tagger) in group.items()}
        data = (train + valid, test) if merged else (train, valid)
        with redirect_stdout(sys.stderr):  # progress
            trials = run_trials(taggers, *data, workers=min(effective_n_jobs(jobs), len(taggers)))
        for name, trial in trials.items():
            found = trial.found if merged else trial.tagger.predict(test)
            row = group[name][0] | {"valid_f1": None if merged else trial.f1}
            row |= {f"test_{score}": value for score, value in entity_scores(test, found).items()}
            row["test_accuracy"] = token_accuracy(test, found, with_outside=True)
            rows.append(row | {"fit_seconds": trial.seconds})
    return pd.DataFrame(rows).sort_values("run").drop(columns="run")


def run_sweeps(configs: list[Path], folder: Path | None, jobs: int = -1) -> str:
    """The results as text; a folder also gets them as JSON and as a plot."""
    if folder:
        check_writable(folder / "experiment.json")
    table = sweep_table(configs, jobs)
    if folder:
        with replacing(folder / "experiment.json") as draft:
            draft.write_text(json.dumps(table_rows(table), indent=1) + "\n", encoding="utf-8")
        with replacing(folder / "experiment.png") as draft:
            plot_windows(table, "test_f1").savefig(draft, format="png", metadata={"Software": None})
    constant = [key for key in ("path_vectors", "path_dataset") if table[key].nunique() == 1]
    settings = {key: str for key in ("learning_rate", "alpha") if key in table}
    return readable(table.drop(columns=constant).astype(settings)).to_string(index=False)
