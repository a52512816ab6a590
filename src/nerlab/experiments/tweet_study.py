"""`nerlab tweets`: every fold and split for some seeds, as tables in a Markdown page."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import cast

import numpy as np
from joblib import cpu_count, delayed

from nerlab.corpus.types import Array
from nerlab.errors import InputError
from nerlab.evaluation.counts import ratios
from nerlab.experiments.tweet_trials import FOLDS, Row, fold_rows, split_rows
from nerlab.files import check_writable, decode, write_file
from nerlab.models.model_file import bundled_model
from nerlab.models.tweets.corpora import identity, read_entities, read_stage_data
from nerlab.models.tweets.features import NewsModel
from nerlab.models.tweets.resources import prepare_resources
from nerlab.resources.folder import download_folder
from nerlab.workers import worker_pool

TITLES = {
    "pos": "POS tags: accuracy",
    "chunk": "Chunk tags: accuracy",
    "capitals": "Informative capitals: F1",
    "spans": "Untyped spans: F1",
    "types": "Types of the true spans: F1",
    "ten": "End to end, ten types: F1",
    "three": "End to end, three types: F1",
    "wnut16": "WNUT-16 test: F1",
    "wnut17": "WNUT-17 test: F1",
}
START, END = "<!-- nerlab tweets rewrites the tables from here -->", "<!-- up to here -->"
TABLES = re.compile(f"{START}.*?{END}", re.DOTALL)


def table_text(counts: dict[tuple[str, str], Array]) -> str:
    """Write each score's mean and spread, from counts (seeds, 3) summed over the folds."""
    tables = []
    for table, title in TITLES.items():
        lines = [f"| {title} | Mean | Spread |", "|---|---|---|"]
        for (name, system), rows in counts.items():
            if name == table:
                scores = np.array([ratios(*row)["f1"] for row in rows.tolist()])
                spread = f"{scores.std(ddof=1):.3f}" if len(scores) > 1 else ""
                lines.append(f"| {system} | {scores.mean():.3f} | {spread} |")
        tables.append("\n".join(lines))
    return "\n\n".join(tables)


def page_around_tables(path: Path) -> str:
    """Return the page as it stands, or an empty one; refuse one without the marks."""
    page = decode(path.read_bytes()) if path.is_file() else ""
    if page.strip() and not TABLES.search(page):
        raise InputError(f"{path} has no place for the tables, so it stays; choose another name")
    return page if page.strip() else f"# Tweets\n\n{START}\n{END}\n"


def measure(seeds: int, vectors: str) -> dict[tuple[str, str], Array]:
    """Train and score every fold and split, and return the counts by table and system."""
    folder, names = download_folder(), ("train", "dev", "test")
    ritter = read_entities("ritter/ner", folder)
    tasks = {t: [read_entities(f"{t}/{n}", folder) for n in names] for t in ("wnut16", "wnut17")}
    labelled = [ritter, *read_stage_data(folder), *(s for splits in tasks.values() for s in splits)]
    print("Building the lexicon, and learning from news and chat.", file=sys.stderr)
    identities = {identity(tweet.words) for tweets in labelled for tweet in tweets}
    resources = prepare_resources(folder, cast(NewsModel, bundled_model()), vectors, identities)
    jobs = [
        (seed, job)
        for seed in range(seeds)
        for job in [
            *(delayed(fold_rows)(resources, ritter, fold, seed, folder) for fold in range(FOLDS)),
            *(
                delayed(split_rows)(resources, task, splits, join_dev, seed)
                for task, splits in tasks.items()
                for join_dev in (False, True)
            ),
        ]
    ]
    counts = defaultdict[tuple[str, str], Array](lambda: np.zeros((seeds, 3), int))
    finished: list[list[Row]] = worker_pool(min(cpu_count(), 4), return_as="generator")(
        job for _, job in jobs
    )
    for done, ((seed, _), rows) in enumerate(zip(jobs, finished, strict=True), 1):
        print(f"  pipeline {done} of {len(jobs)} trained and scored", file=sys.stderr)
        for table, system, found in rows:
            counts[table, system][seed] += found
    return counts


def run_study(path: Path, seeds: int, vectors: str) -> str:
    """Run the study, print its tables, and write them between the page's marks."""
    check_writable(path)
    page_around_tables(path)  # to refuse before the work; it is read again, in case of edits since
    tables = table_text(measure(seeds, vectors))
    print(tables, flush=True)  # so that a failure to write loses nothing
    page = TABLES.sub(lambda _: f"{START}\n\n{tables}\n\n{END}", page_around_tables(path), 1)
    write_file(path, page.encode())
    return f"\nWrote the tables of {path}."
