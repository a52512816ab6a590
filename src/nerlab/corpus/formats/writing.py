"""Writing labelled data as CoNLL, or as JSON lines with spans of characters."""

import json
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from nerlab.corpus.formats.alignment import Offsets, character_spans, our_offsets
from nerlab.corpus.formats.base import Corpus
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Document, sentences_of
from nerlab.errors import InputError

as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
# Some readers of JSON lines take these for line ends.
LINE_ENDS = {end: json.dumps(end).strip('"') for end in "\x85\u2028\u2029"}


def json_line(fields: dict[str, Any]) -> str:
    """Return one line of JSON."""
    text = as_json(fields)
    for end, escaped in LINE_ENDS.items():
        text = text.replace(end, escaped)
    return f"{text}\n"


def conll_lines(corpus: Corpus) -> Iterator[str]:
    """Give the word, any POS and chunk tags, and the BIO tag, between tabs."""
    for document in corpus.documents:
        if corpus.documents[1:]:
            yield "\t".join(
                ["-DOCSTART-", *("-X-" for column in document[0][1:3] if column), "O\n\n"]
            )
        for sentence in document:
            tags = entities_to_tags(sentence.entities, len(sentence.words))
            yield "\n".join(map("\t".join, zip(*filter(None, sentence[:3]), tags, strict=True)))
            yield "\n\n"


def span_record(text: str, offsets: Offsets, sentences: Document) -> dict[str, Any]:
    """Return a text with its entities, in the form that `nerlab tag` writes."""
    entities = [
        {"start": start, "end": end, "text": text[start:end], "label": label}
        for start, end, label in character_spans(offsets, sentences)
    ]
    return {"text": text, "entities": entities}


def span_lines(corpus: Corpus) -> Iterator[str]:
    """Give a record for each raw text, or else for each sentence, with its tokens' offsets."""
    if corpus.texts:
        ours = our_offsets([text for text, _ in corpus.texts])
        for (text, offsets), document, usual in zip(
            corpus.texts, corpus.documents, ours, strict=True
        ):
            tokens = {} if offsets == usual else {"token_offsets": offsets}
            yield json_line(span_record(text, offsets, document) | tokens)
        return
    numbers = (number for number, document in enumerate(corpus.documents, 1) for _ in document)
    for number, sentence in zip(numbers, sentences_of(corpus.documents), strict=True):
        starts = accumulate((len(word) + 1 for word in sentence.words), initial=0)
        offsets = [[[at, at + len(word)] for word, at in zip(sentence.words, starts, strict=False)]]
        record = span_record(" ".join(sentence.words), offsets, [sentence])
        yield json_line(record | {"document": number, "token_offsets": offsets})


def writer_for(path: Path) -> Callable[[Corpus], Iterator[str]]:
    """Choose the form by a file's extension."""
    if path.suffix.lower() == ".jsonl":
        return span_lines
    if path.suffix.lower() in (".conll", ".txt", ".tsv", ".bio", ".iob", ".iob2"):
        return conll_lines
    raise InputError(f"{path}: end the name in .conll for CoNLL, or in .jsonl for spans")
