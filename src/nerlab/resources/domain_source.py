"""Finding and reading labelled text beyond CoNLL-2003: world news, web text and tweets."""

import hashlib
import re
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from nerlab.corpus.formats.reading import read_conll
from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Document, Entity, Sentence, sentences_of
from nerlab.errors import DataUnavailable
from nerlab.files import write_file
from nerlab.resources.download import download, try_download

GITHUB = "https://raw.githubusercontent.com"
EWT = f"{GITHUB}/UniversalNER/UNER_English-EWT"
TWEEBANK = f"{GITHUB}/mit-ccc/TweebankNLP/442697870da961db2b3c5a9442ca17beb5fdbfd9"
FILES = {
    "ewt/train.iob2": (
        f"{EWT}/0c7ce0debb13a7d304da656f16309397e8ff36ef/en_ewt-ud-train.iob2",
        "2d986b063bb92df99540e37de34b1415eb2a22958b86de3e4698ec3be05e339f",
    ),
    "ewt/dev.iob2": (
        f"{EWT}/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-dev.iob2",
        "0cafd881cf31d39897b6d588420fab8fbbe4423d271725c59921ac9dd49c0713",
    ),
    "tweebank/train.bio": (
        f"{TWEEBANK}/Tweebank-NER-v1.0/train.bio",
        "d5928a7e2af0abb0b7a0e035481094aad1bad5ad87df9694109a78efa21df425",
    ),
    "tweebank/dev.bio": (
        f"{TWEEBANK}/Tweebank-NER-v1.0/dev.bio",
        "bb6629ee2e753b4e179852150d6f9429fd9d41fab37731dbf68c71b2919a539b",
    ),
}
WORLDWIDE_URL = (
    "https://github.com/stanfordnlp/en-worldwide-newswire/archive/"
    "e082527b86d9a68475166ab584b9c47f282177da.tar.gz"
)
WORLDWIDE_SHA256 = "2dcaab267b0ac455b25add2b5534a8c08cb810408f6305f3638c81195ca97534"
WORLDWIDE_TYPES = {
    "Person": "PER", "Organization": "ORG", "Location": "LOC", "Facility": "LOC",
    "Misc": "MISC", "NORP": "MISC", "Product": "MISC", "Date": "DATE", "Money": "MONEY",
}  # fmt: skip
WORLDWIDE_ROW = re.compile(r"(.+?)\s+(O|[BI]-\w+)(?:\s|$)")  # the word and its outermost tag
EWT_ROW = re.compile(r"\d+\t(.+?)\t(\S+)")
EWT_TYPES = {"PER": "PER", "ORG": "ORG", "LOC": "LOC"}
VALID_SHARD, TEST_SHARD = 8, 9


class Splits(NamedTuple):
    """The training and validation documents of one labelled set."""

    train: list[Document]
    valid: list[Document]


def domain_file(name: str, download_dir: Path) -> Path:
    """Return one of the pinned files, fetching it if need be."""
    path = download_dir / "domains" / name
    return download(*FILES[name], path, f"Put that file at {path} and run again.")


def parse_document(text: str, row: re.Pattern[str], types: dict[str, str]) -> Document:
    """Read sentences of rows that match a pattern, and keep the listed types under new names."""
    document = []
    for block in re.split(r"\n\s*\n", text):
        if rows := [match.groups() for line in block.split("\n") if (match := row.match(line))]:
            words, tags = zip(*rows, strict=True)
            entities = (e for e in tags_to_entities(tags) if e.label in types)
            renamed = tuple(Entity(e.start, e.end, types[e.label]) for e in entities)
            document.append(Sentence(words, entities=renamed))
    return document


def shard(name: str) -> int:
    """Return the number from 0 to 9 that decides an article's split."""
    return hashlib.sha256(name.encode()).digest()[0] % 10


def worldwide_articles(download_dir: Path) -> dict[str, bytes]:
    """Return the articles by name. The test articles are never opened."""
    path = download_dir / "domains" / "worldwide.tar.gz"

    def fetch() -> None:
        with urlopen(WORLDWIDE_URL) as response:
            write_file(path, response.read())

    if not path.exists():
        try_download(WORLDWIDE_URL, fetch, f"Put that file at {path} and run again.")
    wrong = DataUnavailable(f"{path}: not the expected articles; delete it and run again")
    articles = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                named = re.fullmatch(r"[^/]+/processed_annotated/([^/]+\.tsv)", member.name)
                if named and shard(named[1]) != TEST_SHARD and (f := archive.extractfile(member)):
                    articles[named[1]] = f.read()
    except (tarfile.TarError, EOFError):
        raise wrong from None
    articles = dict(sorted(articles.items()))
    # GitHub may compress an archive anew, so the checksum is of its content.
    if hashlib.sha256(b"".join(articles.values())).hexdigest() != WORLDWIDE_SHA256:
        raise wrong
    return articles


def worldwide(download_dir: Path) -> Splits:
    """Return world news of about 2022, in CoNLL's types and with DATE and MONEY."""
    splits = Splits([], [])
    for name, content in worldwide_articles(download_dir).items():
        _address, *article = parse_document(content.decode(), WORLDWIDE_ROW, WORLDWIDE_TYPES)
        (splits.valid if shard(name) == VALID_SHARD else splits.train).append(article)
    return splits


def ewt(download_dir: Path) -> Splits:
    """Return blogs, e-mail, reviews and forums, with PER, ORG and LOC."""

    def documents(name: str) -> list[Document]:
        texts = domain_file(name, download_dir).read_text("utf-8").split("# newdoc")[1:]
        return [parse_document(text, EWT_ROW, EWT_TYPES) for text in texts]

    return Splits(documents("ewt/train.iob2"), documents("ewt/dev.iob2"))


def each_alone(sentences: Iterable[Sentence]) -> list[Document]:
    """Make each sentence a document of its own."""
    return [[sentence] for sentence in sentences]


def tweebank(download_dir: Path) -> Splits:
    """Return tweets in CoNLL's types."""
    paths = (domain_file(f"tweebank/{split}.bio", download_dir) for split in ("train", "dev"))
    return Splits(*(each_alone(sentences_of(read_conll(path))) for path in paths))
