"""`nerlab tag`: from files and pipes of any size to output, a bounded part at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from io import BufferedReader
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple, cast

from nerlab.corpus.grouping import groups_of
from nerlab.corpus.marked_text import Entities
from nerlab.errors import InputError
from nerlab.inference.bulk import JOB_CHARACTERS, map_in_workers
from nerlab.inference.records import (
    PAGE_END,
    PAGE_START,
    Position,
    conll_lines,
    html_heading,
    json_record,
    split_lines,
)
from nerlab.inference.streams import arriving_text, line_groups, text_pieces
from nerlab.inference.tagger import TextTagger


class Layout(NamedTuple):
    """How the input is cut into texts, and how the output looks."""

    form: str  # "jsonl", "conll", "html" or "text"
    by_line: bool = False
    in_terminal: bool = False
    coloured: bool = False


class Part(NamedTuple):
    """Some lines of one input, or one piece of its text. `heading` is printed before it."""

    texts: list[str]
    by_line: bool
    file: str | None
    position: Position
    heading: str = ""


def parts_of(file: str, layout: Layout) -> Iterator[Part]:
    """Read one input. `-` is standard input, which is read line by line if it is typed."""
    named, position = None if file == "-" else file, Position()
    by_line, name = layout.by_line or not named and sys.stdin.isatty(), named or "standard input"
    with Path(named).open("rb") if named else nullcontext(sys.stdin.buffer) as opened:
        text = arriving_text(cast(BufferedReader, opened), name, layout.form == "text")
        for texts in line_groups(text, name) if by_line else ([p] for p in text_pieces(text)):
            if any(texts):
                yield Part(texts, by_line, named, position)
                position = position.after("".join(texts))


def headed_parts(files: list[str], layout: Layout) -> Iterator[Part]:
    """Read all the inputs, and set each off from the one before it."""
    last = None
    for file in files:
        headings = {"conll": "-DOCSTART- O\n\n", "html": html_heading(file)} if files[1:] else {}
        heading = headings.get(layout.form, "")
        if layout.form == "html" and not last:
            heading = PAGE_START + heading
        if layout.form == "text" and last and not last.texts[-1].endswith("\n"):
            heading = "\n"
        for last in parts_of(file, layout):
            yield last._replace(heading=heading)
            heading = ""


def part_output(tagger: TextTagger, part: Part, results: list[Entities], layout: Layout) -> str:
    """Write one part's results in the chosen form."""
    if layout.form == "conll":
        return conll_lines(tagger, results)
    if layout.form == "text":
        return "".join(found.to_text(layout.in_terminal, layout.coloured) for found in results)
    if layout.form == "html":
        return "".join(f"{found.to_html()}\n" for found in results)
    positions = accumulate(part.texts, Position.after, initial=part.position)
    records = (
        zip(positions, results, strict=False)
        if part.by_line
        else split_lines(results[0], part.position)
    )
    return "".join(json_record(found, position, part.file) for position, found in records)


def job_output(tagger: TextTagger, parts: list[Part], layout: Layout) -> bytes:
    """Tag some parts together, and return their output."""
    line_end = "" if layout.form == "text" else "\n"  # only text output has the input's own
    texts = (t.removesuffix(line_end) if p.by_line else t for p in parts for t in p.texts)
    answers, output = tagger.pipe(texts), []
    for part in parts:
        results = list(islice(answers, len(part.texts)))
        output += [part.heading, part_output(tagger, part, results, layout)]
    return "".join(output).encode(errors="replace")


def is_live(file: str, by_line: bool) -> bool:
    """Tell whether someone might wait for the answer to one line before they send the next."""
    if file == "-":
        return sys.stdin.isatty() or by_line and not sys.stdin.seekable()
    return by_line and not Path(file).is_file()


def tag_files(
    tagger: TextTagger, files: list[str], layout: Layout, workers: int
) -> Iterator[bytes]:
    """Give the output for all the inputs. What came before a fault in them is still tagged."""
    for file in files:
        if file != "-":
            Path(file).stat()  # a wrong name stops the job before any output
    faults = []

    def all_parts() -> Iterator[Part]:
        try:
            yield from headed_parts(files, layout)
        except (InputError, OSError) as fault:
            faults.append(fault)

    live, output = any(is_live(file, layout.by_line) for file in files), b""
    jobs = groups_of(all_parts(), lambda p: sum(map(len, p.texts)), 0 if live else JOB_CHARACTERS)
    for output in map_in_workers(
        tagger, partial(job_output, layout=layout), jobs, 1 if live else workers
    ):
        yield output
    if output and layout.form == "html":
        yield PAGE_END.encode()
    if faults:
        raise faults[0]
