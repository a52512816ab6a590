"""Running window classifiers for NER, POS tags or chunks, as YAML files describe them."""

import io
import json
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import effective_n_jobs

from nerlab.assignment.harness import run_trials
from nerlab.corpus.formats.reading import read_conll
from nerlab.corpus.formats.tags import tag_spellings, why_no_tag
from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Document, sentences_of
from nerlab.errors import InputError
from nerlab.evaluation.analysis import token_accuracy
from nerlab.evaluation.comparing import with_answers
from nerlab.evaluation.scores import entity_scores
from nerlab.evaluation.tables import readable, table_rows
from nerlab.experiments.plots import plot_windows
from nerlab.experiments.sweep_config import read_sweep
from nerlab.models.baselines.window import WindowClassifier, WindowSettings, vector_table
from nerlab.outputs import OutputKind
from nerlab.resources.conll_source import downloaded_splits, own_splits
from nerlab.resources.folder import download_folder
from nerlab.resources.vectors import load_vectors

Run = dict[str, Any]
TABLE_FILE, PLOT_FILE = OutputKind("a table of results"), OutputKind("a plot")


def dataset_files(config: Path, name: str) -> tuple[Path, ...]:
    """Find the three splits. A relative path counts from the YAML file."""
    folder = config.parent / Path(name).expanduser()
    splits = own_splits([folder])
    if not splits and name.lower() == "conll2003":
        remedy = "Set path_dataset to a folder with the three splits."
        splits = downloaded_splits(download_folder(), remedy)
    if not splits:
        raise InputError(f"{config}: path_dataset: {folder} has no train.txt, valid.txt, test.txt")
    return tuple(splits.values())


def vectors_name(config: Path, name: str) -> str:
    """Return the path of a file of vectors beside the YAML file, or else the name as it is."""
    own = config.parent / Path(name).expanduser()
    return str(own) if own.is_file() else name


def task_documents(path: Path, task: str) -> list[Document]:
    """Read the task's labels as entities. A POS tag is one of one word, so F1 is accuracy."""
    documents = read_conll(path)
    if task == "ner":
        return documents
    columns = [s.chunks if task == "chunk" else s.pos for s in sentences_of(documents)]
    if not all(columns):
        raise InputError(f"{path}: has no column for the task {task}")
    cells = dict.fromkeys(cell for column in columns for cell in column)
    tags = tag_spellings(cells) if task == "chunk" else {cell: f"B-{cell}" for cell in cells}
    if wrong := [cell for cell in cells if cell not in tags]:
        raise InputError(f"{path}: in the column of chunks, {why_no_tag(wrong[0], ())}")
    return with_answers(documents, [tags_to_entities([tags[c] for c in cs]) for cs in columns])


def window_settings(run: Run) -> WindowSettings:
    """Turn one run's YAML keys into the classifier's settings."""
    given = WindowSettings(**{key: run[key] for key in WindowSettings._fields if key in run})
    hidden = given.hidden if run["algorithm"] == "MLP" else 0
    return given._replace(hidden=hidden, one_against_rest=run.get("multi_class") == "ovr")


def sweep_table(configs: list[Path], jobs: int = -1) -> pd.DataFrame:
    """Train every run, and make a row for each. All files are read before any training."""
    documents, datasets = cache(task_documents), cache(dataset_files)
    vectors = cache(lambda name: vector_table(load_vectors(name)))
    runs = [(config, run) for config in configs for run in read_sweep(config)]
    groups: dict[tuple[Any, ...], dict[str, tuple[Run, WindowClassifier]]] = {}
    for number, (config, run) in enumerate(runs, 1):
        files = datasets(config, run["path_dataset"])
        for path in files:
            documents(path, run["task"])
        try:
            table = vectors(vectors_name(config, run["path_vectors"]))
        except InputError as error:
            raise InputError(f"{config}: path_vectors: {error}") from None
        seed = run.get("seed", 0)
        tagger = WindowClassifier(resources=table, settings=window_settings(run), seed=seed)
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
    """Return the results as text, and write them to a folder as JSON and as a plot."""
    if folder:
        TABLE_FILE.check(folder / "experiment.json", configs)
        PLOT_FILE.check(folder / "experiment.png", configs)
    table = sweep_table(configs, jobs)
    if folder:
        rows = json.dumps(table_rows(table), indent=1) + "\n"
        TABLE_FILE.write(folder / "experiment.json", rows.encode())
        plot_windows(table, "test_f1").savefig(png := io.BytesIO(), metadata={"Software": None})
        PLOT_FILE.write(folder / "experiment.png", png.getvalue())
    constant = [key for key in ("path_vectors", "path_dataset") if table[key].nunique() == 1]
    settings = {key: str for key in ("learning_rate", "alpha") if key in table}
    return readable(table.drop(columns=constant).astype(settings)).to_string(index=False)
