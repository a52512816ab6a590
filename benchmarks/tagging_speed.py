"""Time the bundled model beside spaCy and a plain CRF, all on one core (Linux).

usage: python benchmarks/tagging_speed.py SPACY_PYTHON
The argument is an interpreter that has spaCy with en_core_web_sm.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from plain_crf import token_dicts
from sklearn_crfsuite import CRF
from tagging_quality import raw_text

import nerlab
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.tokens import tokenise
from nerlab.corpus.types import sentences_of
from nerlab.resources.folder import download_folder

TIMER = Path(__file__).with_name("time_tagger.py")
COMMAND = Path(sys.executable).with_name("nerlab")
SENTENCE = "Angela Merkel met Satya Nadella of Microsoft in Berlin."


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def run(*command: object, text: str = "") -> str:
    parts = list(map(str, command))
    return subprocess.run(parts, input=text, text=True, capture_output=True, check=True).stdout


def rates(systems: list[tuple[str, str]], texts: list[str], file: Path, rounds: int) -> list[float]:
    """Tokens a second for pairs of an interpreter and a system, by one count of the tokens.

    They take turns, each time in a new process, and the best turn counts: others only slow it.
    """
    file.write_text(json.dumps(texts))
    turns = [[float(run(p, TIMER, system, file)) for p, system in systems] for _ in range(rounds)]
    tokens = sum(len(tokenise(text)) for text in texts)
    return [tokens / min(taken) for taken in zip(*turns, strict=True)]


def compare(name: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{name}: {ours:,.0f} tokens/s; {peer} {theirs:,.0f}; {ours / theirs:.1f}x", flush=True)


def main(spacy: str, scratch: Path) -> None:
    data, file = download_folder(), scratch / "texts.json"
    train, test = (nerlab.read_conll(data / f"conll2003/{s}.txt") for s in ("train", "test"))
    with zipfile.ZipFile(data / "nltk_data/corpora/reuters.zip") as archive:
        names = [name for name in archive.namelist() if "/test/" in name and name[-1] != "/"]
        news = [archive.read(name).decode("latin-1") for name in names]
    stories = [raw_text(document)[0] for document in test]
    corpora = {"CoNLL test as raw text": stories, "Reuters 1987, 1,000 stories": news[:1000]}
    for name, texts in corpora.items():
        ours, theirs = rates([(sys.executable, "nerlab"), (spacy, "spacy")], texts, file, 5)
        compare(name, ours, "spaCy", theirs)

    # Its speed does not depend on how long it was trained.
    plain, part = (
        CRF(algorithm="lbfgs", c1=0.1, c2=0.1, max_iterations=20),
        sentences_of(train)[::4],
    )
    tags = [entities_to_tags(s.entities, len(s.words)) for s in part]
    plain.fit([token_dicts(s, 20, set()) for s in part], tags)
    sentences = sentences_of(test)
    theirs = seconds(lambda: plain.predict([token_dicts(s, 20, set()) for s in sentences]), 3)
    tagger, tokens = nerlab.load(), sum(len(s.words) for s in sentences)
    tagger.predict(train[:50])  # loads the compiled code; nothing is kept between calls
    ours = seconds(lambda: tagger.predict(test), 5)
    compare("CoNLL test as tokens", tokens / ours, "plain CRF", tokens / theirs)
    print(f"A call on one sentence: {1000 * seconds(lambda: tagger(SENTENCE), 200):.1f} ms")

    file.write_text(json.dumps([SENTENCE]))
    ours = seconds(lambda: run(COMMAND, "tag", text=SENTENCE), 5)
    theirs = seconds(lambda: run(spacy, TIMER, "spacy", file), 5)
    print(f"One sentence, whole process: {ours:.2f} s; spaCy {theirs:.2f} s; {ours / theirs:.2f}")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
