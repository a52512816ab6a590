"""Time every feature through the command and through Python, with peak memory, beside its peer.

usage: python benchmarks/everything.py SPACY_PYTHON [WORD...]
It prints a Markdown table. Words choose the rows whose feature or input has one of them.
Every time is a whole process, start-up included, and all cores are free to it.
"""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import watched
from wide_inputs import write_inputs

from nerlab.resources.folder import download_folder

HERE, DATA = Path(__file__).absolute().parent, download_folder().absolute()
COMMAND = Path(sys.executable).with_name("nerlab")
PEERS = {
    "spaCy": """import spacy
others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
for _ in spacy.load("en_core_web_sm", exclude=others).pipe(filter(str.strip, open(FILE))): pass""",
    "seqeval": """from seqeval.metrics import classification_report
sentences = open(FILE).read().strip().split("\\n\\n")
tags = [[row.split()[-1] for row in sentence.split("\\n")] for sentence in sentences]
classification_report(tags, tags)""",
    "NLTK": """from nltk.corpus.reader import ConllCorpusReader
import nltk; nltk.data.path.append(".")
list(ConllCorpusReader(".", FILE, ("words", "pos", "ignore", "chunk")).iob_sents())""",
    "sklearn-crfsuite": """import nerlab, plain_crf as plain
train = [s for document in nerlab.read_conll(FILE) for s in document]
tags = [plain.entities_to_tags(s.entities, len(s.words)) for s in train]
inputs = [plain.token_dicts(s, 20, (), ()) for s in train]
plain.CRF(c1=0.1, c2=0.1, max_iterations=100).fit(inputs, tags)""",
    "spacy convert": """from spacy.cli import convert
convert(__import__("pathlib").Path(FILE), ".", converter="ner", file_type="spacy", n_sents=10)""",
    "BeautifulSoup": "import compare; compare.soup_names(compare.Path(FILE))",
}


class Row(NamedTuple):
    """`python` and the peer are programs that read `FILE`. What is empty is not run."""

    feature: str
    size: str
    file: str
    command: str
    python: str = ""
    peer: str = ""


def sizes(usual: int, suffix: str, unit: str = "tokens") -> list[tuple[str, str]]:
    first = "one page" if unit == "pages" else "one sentence"
    return [
        (first, f"1.{suffix}"),
        *((f"{n:,} {unit}", f"{n}.{suffix}") for n in (usual, 10 * usual)),
    ]


def training(kind: str, size: str, file: str, valid: str = "valid.conll") -> Row:
    epochs = ", epochs=1" * (kind == "transformer")
    command = f"train {file} --valid {valid} --model {kind} -o {kind}-{file}.model"
    data = f"nerlab.read_conll(FILE), nerlab.read_conll({valid!r})"
    # The command adds nothing to the call, so the call is timed on one size.
    python = f"nerlab.train({data}, {kind!r}{epochs})" * (file == "1.conll")
    peer = "sklearn-crfsuite" * (kind == "crf")
    return Row(f"train {kind}", size, file, command + " --epochs 1" * bool(epochs), python, peer)


def tagging(size: str, file: str, options: str = "", model: str | None = None) -> Row:
    texts = "open(FILE)" if "--lines" in options or model else "[open(FILE).read()]"
    python = f"for found in nerlab.load({model!r}).pipe({texts}): "
    python += "found.to_html()" if "html" in options else "pass"
    command = f"tag {file} {options}" + (f" --model {model}" if model else "")
    feature = f"tag {model.partition('-')[0] if model else options}".strip()
    peer = "spaCy" * (file in ("1.txt", "50000.txt") and not options and not model)
    return Row(feature, size, file, command, python * ("conll" not in options), peer)


def own_files() -> Iterator[Row]:
    """The readers of labelled data, and the ways to tag one's own text."""
    forms = {"columns": "conll", "CSV": "csv", "token lists": "lists.jsonl", "spans": "spans.jsonl"}
    for form, suffix in forms.items():
        for size, file in sizes(50_000, suffix):
            command, peer = f"convert {file} -o {file}.txt", "spacy convert" * (form == "columns")
            yield Row(f"convert from {form}", size, file, command, "nerlab.read(FILE)", peer)
    table = "import pandas; nerlab.load().entity_table(pandas.read_csv(FILE).body)"
    for size, file in sizes(50_000, "stories.csv"):
        yield Row("tag --column", size, file, f"tag {file} --column body --format csv", table)
    yield Row("tag a folder", "500,000 tokens", "", "tag stories")
    options = {"names": "names.tsv", "types": "PER,DATE,MONEY,EMAIL,URL"}
    component = """import spacy; nlp = spacy.blank("en"); nlp.add_pipe("nerlab")
for _ in nlp.pipe(filter(str.strip, open(FILE))): pass"""
    for size, file in sizes(50_000, "txt"):
        for option, value in options.items():
            python = f"nerlab.load({option}={value!r})(open(FILE).read())"
            yield Row(f"tag --{option}", size, file, f"tag {file} --{option} {value}", python)
        yield Row("the spaCy component", size, file, "", component)


def rows() -> Iterator[Row]:
    yield Row("--help", "", "", "--help", "pass")
    for options in ("", "--format conll", "--format html"):
        yield from (tagging(*size, options) for size in sizes(50_000, "txt"))
    yield tagging("one line of 500,000 tokens", "line.txt")
    yield tagging("500,000 new words", "new.txt")
    yield tagging("a million texts of 8 tokens", "million.txt", "--lines")
    yield from own_files()
    predict = "nerlab.load().predict(nerlab.read_conll(FILE))"
    for size, file in [
        *sizes(50_000, "conll"),
        ("one document of 100,000 tokens", "document.conll"),
    ]:
        yield Row("evaluate a model", size, file, f"evaluate {file}", predict)
    for size, file in sizes(50_000, "conll"):
        yield Row("evaluate a file", size, file, f"evaluate {file} {file}", peer="seqeval")
        yield Row("evaluate --report", size, file, f"evaluate {file} --report report.html")
        yield Row("stats", size, file, f"stats {file}", "nerlab.read_conll(FILE)", "NLTK")
    for size, file in sizes(2_000, "pages", "pages"):
        peer = "BeautifulSoup" * (file != "20000.pages")  # compare.py has that one
        yield Row("gazetteer", size, file, f"gazetteer {file} -o names.txt", peer=peer)
    for kind in ("crf", "hmm", "most-frequent", "token", "window-lr", "window-mlp"):
        yield from (training(kind, *size) for size in sizes(20_000, "conll"))
    yield training("crf", "20,000 tokens, 50 labels", "labels.conll", "labels-valid.conll")
    yield tagging("50,000 tokens, 50 labels", "50000.txt", model="crf-labels.conll.model")
    for kind in ("transformer", "tweets"):
        yield from (training(kind, *size) for size in sizes(2_000, "conll"))
    for size, file in sizes(20_000, "txt"):  # from a quick teacher, so this is the student's time
        command = f"distil crf-20000.conll.model {file} -o {file}.model"
        python = "nerlab.distil(nerlab.load('crf-20000.conll.model'), [open(FILE).read()])"
        yield Row("distil", size, file, command, python * (file == "1.txt"))
    for kind, usual in {"crf": 50_000, "tweets": 50_000, "transformer": 2_000}.items():
        model = f"{kind}-{20000 if kind == 'crf' else 2000}.conll.model"
        yield from (tagging(*size, model=model) for size in sizes(usual, "txt"))
    for size, file in sizes(20_000, "conll"):
        yield Row("experiment, 4 runs", size, file, f"experiment {file}.sweep/sweep.yaml")
    notebook, link = (
        HERE.parent / "Project2_Notebook.ipynb",
        "https://colab.research.google.com/drive/x",
    )
    command = f"submit {shlex.quote(str(notebook))} --student-id 12345 --colab-link {link}"
    yield Row("submit", "the notebook", "", command)


def cost(command: list[object], folder: str) -> str:
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    status, seconds, megabytes = watched(command, cwd=folder, **quiet)
    return f"failed ({status})" if status else f"{seconds:.2f} s, {megabytes:,.0f} MB"


def main(spacy: str, words: list[str], folder: str) -> None:
    write_inputs(DATA, Path(folder))
    cost([COMMAND, "train", "20000.conll", "-o", "first.model"], folder)  # compiles the loops, once
    print("| Feature | Input | Command | Python | Peer |\n|---|---|---|---|---|")
    for row in rows():
        if not words or any(word in f"{row.feature} {row.size}" for word in words):
            start = f"import sys; sys.path.append({str(HERE)!r}); FILE = {row.file!r}\n"
            ours = [sys.executable, "-c", f"{start}import nerlab\n{row.python}"]
            peer = [spacy if "spacy" in row.peer.lower() else sys.executable, "-c"]
            cells = [
                row.command and cost([COMMAND, *shlex.split(row.command)], folder),
                row.python and cost(ours, folder),
                row.peer and f"{row.peer} {cost([*peer, start + PEERS[row.peer]], folder)}",
            ]
            print(f"| {row.feature} | {row.size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2:], scratch)
