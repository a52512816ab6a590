"""Time the notebook's three heavy steps beside their plain versions, on the real data.

usage: python benchmarks/compare.py [gazetteer] [ablation] [grid]
"""

import html
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bs4 import BeautifulSoup
from joblib.externals.loky import get_reusable_executor
from plain_crf import plain_ablation

from nerlab import Document, read_conll
from nerlab.corpus.types import sentences_of
from nerlab.experiments.crf_study import ablation_taggers
from nerlab.experiments.harness import run_trials
from nerlab.features.assignment import assignment_features
from nerlab.gazetteer.harvest import harvest_phrases
from nerlab.gazetteer.links import clean_phrase
from nerlab.gazetteer.matching import Gazetteer
from nerlab.gazetteer.pages import read_pages
from nerlab.gazetteer.rules import sift_phrases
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
    return sift_phrases(harvest_phrases(DATA / "wiki_pages", WORKERS).phrases)[0]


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


def ablation() -> None:
    (train, valid), names = splits(), our_names()
    taggers = ablation_taggers(assignment_features(Gazetteer(names)), seed=0)
    trials, ours = timed(lambda: run_trials(taggers, train, valid, WORKERS))
    scores, plain = timed(
        lambda: plain_ablation(sentences_of(train), sentences_of(valid), {*names})
    )
    report("ablation", plain, ours)
    print(f"F1 at step 20: plain {scores[-1]:.2%}, ours {[*trials.values()][-1].f1:.2%}")


def grid() -> None:
    """The grid's eight shapes; the three embeddings of a shape have the same size and cost."""
    from plain_keras import plain_epoch_seconds

    from nerlab.experiments.rnn_study import grid_taggers

    (train, valid), taggers = splits(), grid_taggers({"random": None}, seed=0)
    plain = [plain_epoch_seconds(sentences_of(train), t.shape, 30) for t in taggers.values()]
    # Only now, so that the plain version has had both cores.
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
    trials, ours = timed(lambda: run_trials(taggers, train, valid, WORKERS))
    epochs = [epoch for trial in trials.values() for epoch in trial.tagger.learned["history"]]
    training = sum(epoch["seconds"] for epoch in epochs) / len(epochs)
    mean_plain = sum(plain) / len(plain)
    report("an epoch's training, on one core against two", mean_plain, training)
    report("an epoch's training, both cores in use", mean_plain, training / WORKERS)
    report("the same, with our start-up, compiling and validation", mean_plain, ours / len(epochs))


if __name__ == "__main__":
    steps = {step.__name__: step for step in (gazetteer, ablation, grid)}
    for chosen in sys.argv[1:] or steps:
        steps[chosen]()
