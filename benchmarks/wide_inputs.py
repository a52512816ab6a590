"""The inputs of `everything.py`: real data in three sizes, and some shapes that real data lacks."""

import gzip
import json
import random
import shutil
import string
from itertools import cycle
from pathlib import Path
from zlib import crc32

import pandas as pd
from tagging_quality import raw_text

import nerlab
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Document, sentences_of

SWEEP = """
task: ner
algorithm: [LRC, MLP]
window: [1, 2]
path_dataset: .
path_vectors: glove-wiki-gigaword-50
"""


def first_tokens(documents: list[Document], tokens: int) -> list[Document]:
    """Whole documents, repeated if need be; for a single token, one sentence."""
    if tokens == 1:
        return [documents[0][:1]]
    taken = []
    for document in cycle(documents):
        taken.append(document)
        if (tokens := tokens - sum(len(s.words) for s in document)) <= 0:
            break
    return taken


def write_conll(path: Path, documents: list[Document]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for document in documents:
            file.write("-DOCSTART- -X- -X- O\n\n")
            for s in document:
                tags = entities_to_tags(s.entities, len(s.words))
                file.writelines(" ".join(row) + "\n" for row in zip(*s[:3], tags, strict=True))
                file.write("\n")


def write_other_forms(stem: Path, documents: list[Document]) -> None:
    """A table of tokens, token lists, an annotation tool's spans, and a table of stories."""
    tagged = [
        (s.words, entities_to_tags(s.entities, len(s.words))) for s in sentences_of(documents)
    ]
    rows = [(n, *pair) for n, both in enumerate(tagged) for pair in zip(*both, strict=True)]
    pd.DataFrame(rows, columns=["sentence", "word", "tag"]).to_csv(f"{stem}.csv", index=False)
    lists = (json.dumps({"tokens": words, "ner_tags": tags}) for words, tags in tagged)
    Path(f"{stem}.lists.jsonl").write_text("\n".join(lists))
    stories = list(map(raw_text, documents))
    spans = (json.dumps({"text": text, "label": sorted(found)}) for text, found in stories)
    Path(f"{stem}.spans.jsonl").write_text("\n".join(spans))
    pd.DataFrame({"body": [text for text, _ in stories]}).to_csv(f"{stem}.stories.csv")


def with_50_labels(sentence: nerlab.Sentence) -> nerlab.Sentence:
    labels = (f"T{crc32(sentence.text(e).encode()) % 50}" for e in sentence.entities)
    pairs = zip(sentence.entities, labels, strict=True)
    return sentence._replace(entities=tuple(e._replace(label=label) for e, label in pairs))


def write_inputs(data: Path, folder: Path) -> None:
    """`N.conll` and `N.txt` have about N tokens, and `N.pages` has N pages."""
    splits = [nerlab.read_conll(data / f"conll2003/{s}.txt") for s in ("train", "valid", "test")]
    corpus, rng = [document for split in splits for document in split], random.Random(0)
    for tokens in (1, 2_000, 20_000, 50_000, 200_000, 500_000):
        documents = first_tokens(corpus, tokens)
        write_conll(folder / f"{tokens}.conll", documents)
        (folder / f"{tokens}.txt").write_text("".join(raw_text(d)[0] for d in documents))
        write_other_forms(folder / str(tokens), documents)
    (folder / "stories").mkdir()
    for number, document in enumerate(documents):
        (folder / f"stories/{number}.txt").write_text(raw_text(document)[0])
    write_conll(folder / "valid.conll", first_tokens(splits[1], 2_000))
    for file in ("1.conll", "20000.conll", "200000.conll"):
        (sweep := folder / f"{file}.sweep").mkdir()
        for split, source in {"train": file, "valid": "valid.conll", "test": "valid.conll"}.items():
            shutil.copy(folder / source, sweep / f"{split}.txt")
        (sweep / "sweep.yaml").write_text(SWEEP)
    write_conll(folder / "document.conll", [sentences_of(first_tokens(corpus, 100_000))])
    many = [list(map(with_50_labels, document)) for document in first_tokens(corpus, 22_000)]
    write_conll(folder / "labels.conll", many[10:])
    write_conll(folder / "labels-valid.conll", many[:10])

    words = [word for s in sentences_of(first_tokens(corpus, 500_000)) for word in s.words]
    (folder / "line.txt").write_text(" ".join(word for word in words if word != "."))
    titled = sorted({word for word in words if word.istitle()})
    names = titled[::10] + [" ".join(rng.sample(titled, 2)) for _ in range(99_000)]
    (folder / "names.tsv").write_text("".join(f"{name}\tNAME\n" for name in names))
    starts = (rng.randrange(len(words)) for _ in range(1_000_000))
    (folder / "million.txt").write_text("".join(" ".join(words[s : s + 8]) + "\n" for s in starts))
    new = ("".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9))) for _ in words)
    spelt = (word.title() if rng.random() < 0.2 else word for word in new)
    (folder / "new.txt").write_text(
        "".join(w + (" " if n % 20 else ".\n") for n, w in enumerate(spelt))
    )

    files = sorted((data / "wiki_pages").glob("*.gz"))
    for pages in (1, 2_000, 20_000):
        (folder / f"{pages}.pages").mkdir()
        for file in files[: pages // 1000]:
            shutil.copy(file, folder / f"{pages}.pages")
    with gzip.open(files[0]) as lines:
        (folder / "1.pages/page.jsonl").write_bytes(next(lines))
