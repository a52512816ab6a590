"""Time the bundled model beside spaCy on a sentence, a document and a corpus, on one core (Linux).

usage: python benchmarks/tagging_speed.py SPACY_PYTHON
The argument is an interpreter that has spaCy with en_core_web_sm, and no PyTorch to slow its start.
The text is Wikipedia's, from pages of which the model has seen at most a passage.
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nerlab
from nerlab.corpus.tokens import tokenise
from nerlab.features.lexicon.wikipedia import LINK_TAG
from nerlab.gazetteer.pages import read_pages
from nerlab.resources.folder import download_folder
from nerlab.resources.page_files import page_files

TIMER = Path(__file__).with_name("time_tagger.py")
COMMAND = Path(sys.executable).with_name("nerlab")
SIZES = {5_000: 5, 50_000: 3, 1_400_000: 1}  # words, and turns of which the best counts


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


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def paragraphs(words: int) -> list[str]:
    found = []
    for file in reversed(list(page_files(download_folder() / "wiki_pages"))):
        for page in read_pages(file):
            for line in html.unescape(LINK_TAG.sub("", html.unescape(page.text))).split("\n"):
                found.append(line)
                if (words := words - len(line.split())) <= 0:
                    return found
    return found


def main(spacy: str, scratch: Path) -> None:
    file, text, systems = (
        scratch / "texts.json",
        scratch / "text",
        [(sys.executable, "nerlab"), (spacy, "spacy")],
    )
    sentences = [s for line in paragraphs(100_000) for s in re.split(r"(?<=[a-z]\.) ", line)]
    for least, most in ((5, 10), (25, 40)):
        file.write_text(json.dumps([s for s in sentences if least <= len(s.split()) <= most][:400]))
        (ours, worst), (theirs, _) = (
            map(float, run(p, TIMER, s, file, "each").split()) for p, s in systems
        )
        times = f"{1000 * ours:.2f} ms, at worst {1000 * worst:.1f}; spaCy {1000 * theirs:.2f} ms"
        print(f"A call on {least} to {most} words: {times}; {theirs / ours:.1f}x", flush=True)

    for words, turns in SIZES.items():
        text.write_text("\n".join(lines := paragraphs(words)), encoding="utf-8")
        file.write_text(json.dumps(lines))
        commands = [COMMAND, "tag", text, "--jobs", 1], [spacy, TIMER, "spacy", file, "cold"]
        ours, theirs = map(
            min, zip(*([seconds(*c) for c in commands] for _ in range(turns)), strict=True)
        )
        print(
            f"{words:,} words, a process: {ours:.2f} s; spaCy {theirs:.2f} s; {theirs / ours:.1f}x",
            flush=True,
        )

    tokens, start = [token for line in lines for token in tokenise(line)], time.perf_counter()
    texts = (" ".join(tokens[at : at + 8]) for at in range(1_000_000))
    entities = sum(map(len, nerlab.load().pipe(texts)))
    print(
        f"A million texts of 8 tokens: {time.perf_counter() - start:.1f} s, {entities:,} entities"
    )


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
