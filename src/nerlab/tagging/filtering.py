"""`nerlab tag`: from files and pipes of any size to output, a bounded part at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import NamedTuple, cast

from nerlab.errors import InputError
from nerlab.tagging.bulk import JOB_CHARACTERS, shared_out
from nerlab.tagging.formats import PAGE_END, PAGE_START, conll_lines, record_lines, split_lines
from nerlab.tagging.streams import line_groups, text_pieces
from nerlab.tagging.tagger import TextTagger, batches


class Part(NamedTuple):
    """Some lines of one input, or one piece of its text. `heading` is printed before it."""

    texts: list[str]
    by_line: bool
    file: str | None
    line: int
    heading: str


def parts_of(file: str, by_line: bool, heading: str) -> Iterator[Part]:
    """`-` is standard input, which is read line by line if it is typed."""
    named, line = None if file == "-" else file, 1
    by_line = by_line or not named and sys.stdin.isatty()
    with Path(named).open("rb") if named else nullcontext(sys.stdin.buffer) as opened:
        source = cast(BufferedReader, opened), named or "standard input"
        for texts in line_groups(*source) if by_line else ([p] for p in text_pieces(*source)):
            yield Part(texts, by_line, named, line, heading)
            line, heading = line + (len(texts) if by_line else texts[0].count("\n")), ""


def output_of(tagger: TextTagger, parts: list[Part], form: str) -> bytes:
    answers, output = tagger.pipe(text for part in parts for text in part.texts), []
    for part in parts:
        results = list(islice(answers, len(part.texts)))
        if form == "conll":
            output += [part.heading, conll_lines(tagger, results)]
        elif part.by_line:
            output.append(record_lines(enumerate(results, part.line), part.file, form))
        else:
            output.append(record_lines(split_lines(results[0], part.line), part.file, form))
    return "".join(output).encode(errors="replace")


def is_live(file: str, by_line: bool) -> bool:
    """Might someone wait for the answer to one line before they send the next?"""
    if file == "-":
        return sys.stdin.isatty() or by_line and not sys.stdin.seekable()
    return by_line and not Path(file).is_file()


def tag_files(
    tagger: TextTagger, files: list[str], form: str, by_line: bool, workers: int
) -> Iterator[bytes]:
    """The output for all the inputs. What came before a fault in them is still tagged."""
    for file in files:
        if file != "-":
            Path(file).stat()  # a wrong name stops the job before any output
    by_line, faults = by_line or tagger.finder.by_line, []

    def all_parts() -> Iterator[Part]:
        try:
            for file in files:
                yield from parts_of(file, by_line, "-DOCSTART- O\n\n" if files[1:] else "")
        except (InputError, OSError) as fault:
            faults.append(fault)

    live = any(is_live(file, by_line) for file in files)
    jobs = batches(all_parts(), lambda p: sum(map(len, p.texts)), 0 if live else JOB_CHARACTERS)
    yield PAGE_START.encode() if form == "html" else b""
    yield from shared_out(tagger, partial(output_of, form=form), jobs, 1 if live else workers)
    if faults:
        raise faults[0]
    yield PAGE_END.encode() if form == "html" else b""
