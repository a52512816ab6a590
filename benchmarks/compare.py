"""Time the notebook's three heavy steps beside their plain versions, on the real data.

usage: python benchmarks/compare.py [gazetteer] [ablation] [grid] [whole]
`whole` times only the plain versions, and sets their sum against the last whole run.
"""

import html
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from bs4 import BeautifulSoup
from joblib.externals.loky import get_reusable_executor
from nltk.corpus import stopwords
from plain_crf import plain_ablation

from nerlab import Document, read_conll
from nerlab.assignment.crf import CrfTagger
from nerlab.assignment.feature_list import assignment_features
from nerlab.assignment.harness import run_trials
from nerlab.assignment.rnn_study import grid_design
from nerlab.corpus.types import sentences_of
from nerlab.gazetteer.building import build_gazetteer
from nerlab.gazetteer.links import clean_phrase
from nerlab.gazetteer.matching import Gazetteer
from nerlab.gazetteer.pages import read_pages
from nerlab.gazetteer.rules import sift_phrases
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.page_files import page_files

DATA = Path(os.getenv("NERLAB_DATA") or "~/.cache/nerlab").expanduser()
WORKERS = 2
Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """Wall-clock time, with the start of any workers."""
    get_reusable_executor().shutdown()
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def report(name: str, plain: float, ours: float) -> None:
    print(f"{name}: plain {plain:.1f} s, ours {ours:.1f} s, {plain / ours:.1f}x", flush=True)


def splits() -> tuple[list[Document], list[Document]]:
    return read_conll(DATA / "conll2003/train.txt"), read_conll(DATA / "conll2003/valid.txt")


def our_names() -> list[str]:
    return build_gazetteer(DATA / "wiki_pages", WORKERS)[0]


def soup_names(pages: Path = DATA / "wiki_pages") -> list[str]:
    raw: Counter[str] = Counter()
    for file in page_files(pages):
        for title, text in read_pages(file):
            links = BeautifulSoup(html.unescape(text), "html.parser").find_all("a", href=True)
            inner = [a for a in links if not a["href"].startswith(("%23", "http"))]
            raw.update([title, *(a.get_text() for a in inner)])
    phrases: Counter[str] = Counter()
    for text, count in raw.items():
        phrases[clean_phrase(text)] += count
    return sift_phrases(phrases)[0]


def gazetteer() -> None:
    (plain, plain_seconds), (ours, our_seconds) = timed(soup_names), timed(our_names)
    report("gazetteer", plain_seconds, our_seconds)
    print(f"names: plain {len(plain):,}, ours {len(ours):,}, both {len({*plain} & {*ours}):,}")


def stop_words() -> set[str]:
    find_nltk_data("corpora/stopwords", DATA)
    return set(stopwords.words("english"))


def plain_ablation_seconds() -> float:
    (train, valid), names, stop = map(sentences_of, splits()), set(our_names()), stop_words()
    scores, seconds = timed(lambda: plain_ablation(train, valid, names, stop))
    print(f"plain ablation: {seconds:.0f} s; F1 at step 20: {scores[-1]:.2%}", flush=True)
    return seconds


def ablation() -> None:
    features = assignment_features(Gazetteer(our_names()), stop_words())
    taggers = {f.name: CrfTagger(features[:step]) for step, f in enumerate(features, 1)}
    _, ours = timed(lambda: run_trials(taggers, *splits(), WORKERS))
    report("ablation", plain_ablation_seconds(), ours)


def grid_shapes() -> dict[str, Any]:
    """The grid's eight shapes; the three embeddings of a shape have the same size and cost."""
    from nerlab.assignment.rnn_network import Architecture

    rows = grid_design().query("embedding == 'random'").itertuples()
    return {name: Architecture(cell, units, dense) for name, _, cell, units, dense in rows}


def mean_plain_epoch_seconds() -> float:
    from plain_keras import plain_epoch_seconds

    train = sentences_of(splits()[0])
    return fmean(plain_epoch_seconds(train, shape, 20) for shape in grid_shapes().values())


def grid() -> None:
    from nerlab.assignment.rnn import RnnTagger

    plain = mean_plain_epoch_seconds()
    # Only now, so that the plain version has had both cores.
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
    taggers = {name: RnnTagger(shape) for name, shape in grid_shapes().items()}
    _, ours = timed(lambda: run_trials(taggers, *splits(), WORKERS))
    epochs = sum(len(tagger.history_["loss"]) for tagger in taggers.values())
    report("an epoch, with our start-up, compiling and validation", plain, ours / epochs)


def whole() -> None:
    ours = json.loads((Path(__file__).parents[1] / "exports/results.json").read_text())["seconds"]
    plain_grid = 8 * len(grid_design()) * mean_plain_epoch_seconds()
    print(f"plain grid, eight epochs each: {plain_grid:.0f} s", flush=True)
    report(
        "plain ablation and grid against the whole run", plain_ablation_seconds() + plain_grid, ours
    )


if __name__ == "__main__":
    steps = {step.__name__: step for step in (gazetteer, ablation, grid, whole)}
    for chosen in sys.argv[1:] or steps:
        steps[chosen]()
