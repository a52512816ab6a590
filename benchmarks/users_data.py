"""Time the readers beside `spacy convert`, and the ways to tag users' own text.

usage: python benchmarks/users_data.py
It needs spaCy, but none of its models. Each time is the best of three, or one for `spacy convert`.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import spacy

import nerlab
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import sentences_of
from nerlab.resources.folder import download_folder

TRAIN = download_folder().absolute() / "conll2003/train.txt"


def seconds(work: Callable[[], object], turns: int = 3) -> float:
    times = []
    for _ in range(turns):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(line: str, turns: int = 3) -> float:
    program, *arguments = line.split()
    command = [Path(sys.executable).with_name(program), *arguments]
    return seconds(lambda: subprocess.run(command, capture_output=True, check=True), turns)


def write_forms(sentences: list[nerlab.Sentence]) -> list[str]:
    """Write the sentences in each form, and return the files' names."""
    tagged = [(s.words, entities_to_tags(s.entities, len(s.words))) for s in sentences]
    rows = [(n, *pair) for n, both in enumerate(tagged) for pair in zip(*both, strict=True)]
    pd.DataFrame(rows, columns=["sentence", "word", "tag"]).to_csv("table.csv", index=False)
    columns = ("".join(f"{w} {t}\n" for w, t in zip(*both, strict=True)) for both in tagged)
    Path("columns.conll").write_text("\n".join(columns))
    lists = (json.dumps({"tokens": words, "ner_tags": tags}) for words, tags in tagged)
    Path("lists.jsonl").write_text("\n".join(lists))
    Path("spans.jsonl").unlink(missing_ok=True)
    process("nerlab convert columns.conll -o spans.jsonl", 1)
    records = pd.read_json("spans.jsonl", lines=True, dtype=False)[["text", "entities"]]
    records.to_json("spans.jsonl", orient="records", lines=True)  # as an annotation tool has it
    return ["columns.conll", "table.csv", "lists.jsonl", "spans.jsonl"]


def reading(sentences: list[nerlab.Sentence]) -> None:
    files = write_forms(sentences)
    peer = process("spacy convert columns.conll . --converter ner --n-sents 10", 1)
    print(f"{sum(len(s.words) for s in sentences):,} tokens: spacy convert {peer:.2f} s")
    for file in files:
        ours = process(f"nerlab convert {file} -o out.conll")
        print(f"  nerlab convert {file}: {ours:.2f} s, {peer / ours:.1f}x", flush=True)


def tagging(documents: list[nerlab.Document]) -> None:
    texts = ["\n".join(" ".join(s.words) for s in document) for document in documents]
    rng, words = random.Random(0), sorted({w for t in texts for w in t.split() if w.istitle()})
    names = {" ".join(rng.sample(words, 2)): "NAME" for _ in range(102_000)}
    names = dict(list((dict.fromkeys(words[::10], "NAME") | names).items())[:100_000])
    tagger, nlp = nerlab.load(), spacy.blank("en")
    nlp.add_pipe("nerlab")
    print(f"loading 100,000 names: {seconds(lambda: tagger.with_names(names), 1):.2f} s")
    named = tagger.with_names(names)
    calls = {
        "pipe": lambda: list(tagger.pipe(texts)),
        "pipe with 100,000 names": lambda: list(named.pipe(texts)),
        "entity_table": lambda: tagger.entity_table(texts),
        "in spaCy": lambda: list(nlp.pipe(texts)),
    }
    turns = pd.DataFrame({name: seconds(call, 1) for name, call in calls.items()} for _ in range(4))
    print(turns.min().round(2).to_string())
    Path("folder").mkdir()
    for number, text in enumerate(texts):
        Path(f"folder/{number}.txt").write_text(text)
    Path("all.txt").write_text("\n\n".join(texts))
    pd.DataFrame({"body": texts}).to_csv("texts.csv")
    for arguments in ("all.txt", "folder", "texts.csv --column body --format csv"):
        print(f"nerlab tag {arguments}: {process(f'nerlab tag {arguments}', 2):.2f} s")


def main() -> None:
    documents = nerlab.read(TRAIN)
    reading(sentences_of(documents)[:1])
    reading(sentences_of(documents))
    tagging(documents)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
