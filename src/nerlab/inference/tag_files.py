"""`nerlab tag`: from the parts of the inputs to the output, in order."""

import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

from nerlab.corpus.formats.writing import json_line
from nerlab.corpus.grouping import groups_of
from nerlab.corpus.marked_text import Entities
from nerlab.inference.bulk import JOB_CHARACTERS, map_in_workers
from nerlab.inference.entity_rows import (
    ENTITY_COLUMNS,
    OTHER_FIELDS,
    csv_text,
    field_cells,
    text_rows,
)
from nerlab.inference.inputs import Part, Source, TagOptions, list_sources, source_parts
from nerlab.inference.records import (
    PAGE_END,
    PAGE_START,
    Position,
    conll_lines,
    html_heading,
    line_records,
    record_fields,
)
from nerlab.inference.tagger import TextTagger

OWN_NAMES = {"jsonl": ("text", "entities", "line", "file"), "csv": (*ENTITY_COLUMNS, OTHER_FIELDS)}
PART_OVERHEAD = 50  # in characters, so that a job of empty rows is bounded too


def csv_start(first: Part, options: TagOptions, are_several: bool) -> tuple[str, tuple[str, ...]]:
    """Return the header, and its columns for a table's own fields."""
    columns = tuple(first.row.other_fields(OWN_NAMES["csv"])) if first.row else ()
    if first.row and (are_several or first.row.is_json):
        columns += (OTHER_FIELDS,)
    mark = "" if options.in_terminal else "\ufeff"  # without it, Excel does not read UTF-8
    return mark + csv_text([(*ENTITY_COLUMNS, *columns)]), columns


def headed_parts(
    sources: list[Source], options: TagOptions, faults: list[Exception]
) -> Iterator[Part]:
    """Read all the inputs, and set each off from the one before it."""
    last, columns, are_several = None, tuple[str, ...](), len(sources) > 1
    for source in sources:
        headings = {"conll": "-DOCSTART- O\n\n", "html": html_heading(source.file)}
        heading = headings.get(options.form, "") if are_several else ""
        if options.form == "html" and not last:
            heading = PAGE_START + heading
        if options.form == "text" and last and not (last.row or last.texts[-1].endswith("\n")):
            heading = "\n"
        for part in source_parts(source, options, faults):
            if options.form == "csv" and not last:
                heading, columns = csv_start(part, options, are_several)
            last = part._replace(heading=heading, columns=columns) if heading or columns else part
            yield last
            heading = ""


def part_output(
    tagger: TextTagger, part: Part, results: list[Entities], options: TagOptions
) -> str:
    """Write one part's results in the chosen form."""
    if options.form == "conll":
        return conll_lines(tagger, results)
    if options.form == "text":
        texts = (found.to_text(options.in_terminal, options.coloured) for found in results)
        return "".join(texts) + "\n" * bool(part.row)
    if options.form == "html":
        return "".join(f"{found.to_html()}\n" for found in results)
    file = {"file": part.file} if part.file else {}
    if part.row:
        fields, line = part.row.other_fields(OWN_NAMES[options.form]), part.row.line
        if options.form == "jsonl":
            return json_line(
                fields | record_fields(results[0].source, results[0]) | {"line": line} | file
            )
        cells = field_cells(fields, part.columns)
        return csv_text((line, *entity, part.file, *cells) for entity in results[0])
    positions = accumulate(part.texts, Position.after, initial=part.position)
    placed = zip(positions, results, strict=False)
    if options.form == "csv":
        return csv_text(row for at, found in placed for row in text_rows(found, at, part.file))
    whole = (record_fields(found.source, found) | at._asdict() for at, found in placed)
    records = whole if part.by_line else line_records(results[0], part.position)
    return "".join(json_line(record | file) for record in records)


def job_output(tagger: TextTagger, parts: list[Part], options: TagOptions) -> bytes:
    """Tag some parts together, and return their output."""
    line_end = "" if options.form == "text" else "\n"  # only text output has the input's own
    texts = (t.removesuffix(line_end) if p.by_line else t for p in parts for t in p.texts)
    answers, output = tagger.pipe(texts), []
    for part in parts:
        results = list(islice(answers, len(part.texts)))
        output += [part.heading, part_output(tagger, part, results, options)]
    return "".join(output).encode(errors="replace")


def is_live(source: Source, by_line: bool) -> bool:
    """Tell whether someone might wait for the answer to one line before they send the next."""
    if source.file == "-":
        return sys.stdin.isatty() or by_line and not sys.stdin.seekable()
    return by_line and not Path(source.file).is_file()


def characters(part: Part) -> int:
    """Return the length of a part's texts."""
    return sum(map(len, part.texts))


def with_progress(outputs: Iterator[bytes], sizes: deque[int], total: int) -> Iterator[bytes]:
    """Pass the outputs on, and show a bar of the characters that are done once it takes a while."""
    from tqdm import tqdm

    with tqdm(total=total, unit=" characters", unit_scale=True, delay=1, leave=False) as bar:
        for output in outputs:
            bar.update(sizes.popleft())
            yield output


def tag_files(
    tagger: TextTagger, names: list[str], options: TagOptions, workers: int, faults: list[Exception]
) -> Iterator[bytes]:
    """Give the output for all that can be read of the inputs, and add the rest to `faults`."""
    sources, sizes = list(list_sources(names, faults)), deque[int]()
    live, output = any(is_live(source, options.by_line) for source in sources), b""
    shows_progress = sys.stderr.isatty() and not (live or options.in_terminal)

    def jobs() -> Iterator[list[Part]]:
        parts, limit = headed_parts(sources, options, faults), 0 if live else JOB_CHARACTERS
        for job in groups_of(parts, lambda part: characters(part) + PART_OVERHEAD, limit):
            if shows_progress:
                sizes.append(sum(map(characters, job)))
            yield job

    work = partial(job_output, options=options)
    outputs = map_in_workers(tagger, work, jobs(), 1 if live else workers)
    if shows_progress:
        files = filter(Path.is_file, (Path(s.file) for s in sources if not options.column))
        outputs = with_progress(outputs, sizes, sum(file.stat().st_size for file in files))
    for output in outputs:
        yield output
    if output and options.form == "html":
        yield PAGE_END.encode()
