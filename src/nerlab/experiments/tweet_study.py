"""`nerlab tweets`: every fold and split for some seeds, as tables in a Markdown page."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed

from nerlab.corpus.types import Array
from nerlab.errors import InputError
from nerlab.experiments.tweet_trials import FOLDS, Row, fold_rows, split_rows
from nerlab.files import check_writable, decode, replacing
from nerlab.resources.folder import download_folder
from nerlab.tagging.tagger import load
from nerlab.tagging.training import note
from nerlab.tweets.corpora import identity, read_entities, read_lessons
from nerlab.tweets.groundwork import lay_groundwork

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
    """From the counts of (seeds, 3), summed over the folds, the mean and spread of each score."""
    tables = []
    for table, title in TITLES.items():
        lines = [f"| {title} | Mean | Spread |", "|---|---|---|"]
        for (name, system), rows in counts.items():
            if name == table:
                scores = 2 * rows[:, 0] / rows[:, 1:].sum(axis=1).clip(1)
                spread = f"{scores.std(ddof=1):.3f}" if len(scores) > 1 else ""
                lines.append(f"| {system} | {scores.mean():.3f} | {spread} |")
        tables.append("\n".join(lines))
    return "\n\n".join(tables)


def page_around_tables(path: Path) -> str:
    """The page as it stands, or an empty one. Only what is between the marks is ever replaced."""
    page = decode(path.read_bytes()) if path.exists() else ""
    if page.strip() and not TABLES.search(page):
        raise InputError(f"{path} has no place for the tables, so it stays; choose another name")
    return page if page.strip() else f"# Tweets\n\n{START}\n{END}\n"


def measure(seeds: int, vectors: str) -> dict[tuple[str, str], Array]:
    folder, names = download_folder(), ("train", "dev", "test")
    ritter = read_entities("ritter/ner", folder)
    tasks = {t: [read_entities(f"{t}/{n}", folder) for n in names] for t in ("wnut16", "wnut17")}
    labelled = [ritter, *read_lessons(folder), *(s for splits in tasks.values() for s in splits)]
    note("Building the lexicon, and learning from news and chat.", progress=True)
    identities = {identity(tweet.words) for tweets in labelled for tweet in tweets}
    ground = lay_groundwork(folder, load().content, vectors, identities)
    jobs = [
        (seed, job)
        for seed in range(seeds)
        for job in [
            *(delayed(fold_rows)(ground, ritter, fold, seed, folder) for fold in range(FOLDS)),
            *(
                delayed(split_rows)(ground, task, splits, join_dev, seed)
                for task, splits in tasks.items()
                for join_dev in (False, True)
            ),
        ]
    ]
    counts = defaultdict[tuple[str, str], Array](lambda: np.zeros((seeds, 3), int))
    finished: list[list[Row]] = Parallel(min(cpu_count(), 4), return_as="generator")(
        job for _, job in jobs
    )
    for done, ((seed, _), rows) in enumerate(zip(jobs, finished, strict=True), 1):
        note(f"  pipeline {done} of {len(jobs)} trained and scored", progress=True)
        for table, system, found in rows:
            counts[table, system][seed] += found
    return counts


def run_study(path: Path, seeds: int, vectors: str) -> str:
    check_writable(path)
    page_around_tables(path)  # to refuse before the work; it is read again, in case of edits since
    tables = table_text(measure(seeds, vectors))
    print(tables, flush=True)  # so that a failure to write loses nothing
    page = TABLES.sub(lambda _: f"{START}\n\n{tables}\n\n{END}", page_around_tables(path), 1)
    with replacing(path) as draft:
        draft.write_bytes(page.encode())
    return f"\nWrote the tables of {path}."
