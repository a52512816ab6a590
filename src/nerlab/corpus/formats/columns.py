"""One token a line, in columns between spaces or tabs: CoNLL and its many relatives."""

import re
from collections import Counter
from itertools import pairwise, repeat
from sys import intern

from nerlab.corpus.formats.base import Corpus, Request, tagged_sentence
from nerlab.corpus.formats.layout import Layout, Row, heading_columns, infer_layout
from nerlab.corpus.formats.tags import PREFIXED, tag_spellings, why_no_tag
from nerlab.corpus.types import Document
from nerlab.errors import InputError

CELL = re.compile(r"[^ \t]+")  # not str.split(), which also cuts at a no-break space
COMMENT = re.compile(r"#(#*\s|#*$|\S*[=:])")  # but `#` and `#tag` can be tokens
LANGUAGE = re.compile(r"[a-z]{2,3}:(?=.)")
NEW_DOCUMENT = ("-DOCSTART-",)
HEADER_LINES = 10  # a title may stand above the header


def between_spaces(line: str) -> Row:
    """Split a line at spaces and tabs. One copy of each string makes a corpus quick to send."""
    return tuple(map(intern, CELL.findall(line)))


def between_tabs(line: str) -> Row:
    """Split a line at its tabs, so that a cell may hold spaces, or be empty."""
    return tuple(intern(cell.strip(" ")) for cell in line.rstrip(" \t").split("\t"))


def has_tag(row: Row) -> bool:
    """Tell whether one of the cells is `O` or a tag such as `B-PER`."""
    return "O" in row or any(map(PREFIXED.fullmatch, row))


def widths_of(lines: dict[str, int], rows: dict[str, Row]) -> Counter[int]:
    """Count the lines by their number of cells."""
    widths = Counter[int]()
    for line, count in lines.items():
        widths[len(rows[line])] += count
    return widths


def split_rows(text: str) -> list[Row]:
    """Return a row for each line; a comment's is empty. Each distinct line is split only once."""
    lines = text.split("\n")
    distinct = Counter(filter(str.strip, lines))
    openers = {line for line in distinct if line.lstrip()[:10].upper() == NEW_DOCUMENT[0]}
    plain = {line: n for line, n in distinct.items() if line not in openers and line[0] != "#"}
    rows, is_spaced = {line: between_spaces(line) for line in distinct}, True
    widths = widths_of(plain, rows)
    if len(widths) > 1 and "\t" in text:
        tabbed = widths_of(plain, tabbed_rows := {line: between_tabs(line) for line in distinct})
        if tabbed.most_common(1)[0][0] > 1 and max(tabbed.values()) >= max(widths.values()):
            rows, widths, is_spaced = tabbed_rows, tabbed, False
    width = max(2, widths.most_common(1)[0][0]) if widths else 2

    rows |= dict.fromkeys(openers, NEW_DOCUMENT)
    last_cells = {row[-1] for line in plain if len(row := rows[line]) == width} | {"O"}
    for line, row in rows.items():
        if line[0] == "#" and COMMENT.match(line):
            is_token = (
                len(row) == width
                and row[0].count("#") == len(row[0])
                and row[2:3] != ("=",)  # as in `# text = Vince -`
                and (row[-1] in last_cells or PREFIXED.fullmatch(row[-1]))
            )
            if not is_token:
                rows[line] = NEW_DOCUMENT if line.lstrip("# ").startswith("newdoc") else ()
        elif is_spaced and len(row) == width - 1 and line[0] in " \t" and line not in openers:
            rows[line] = ("", *row)  # an empty token
        elif is_spaced and len(row) > width == 2:
            ends_in_tag = row[-1] in last_cells or PREFIXED.fullmatch(row[-1])
            if ends_in_tag and not has_tag(row[:-1]):
                rows[line] = " ".join(row[:-1]), row[-1]  # a token with spaces
    return list(map(rows.get, lines, repeat(())))


def take_header(rows: list[Row], request: Request) -> Row:
    """Find a header among the first rows, and blank it out with any title above it."""
    for index, row in enumerate(rows[:HEADER_LINES]):
        if heading_columns(row, request) and not any(map(PREFIXED.fullmatch, row)):
            if any(map(has_tag, rows[:index])):
                break
            rows[: index + 1] = [()] * (index + 1)
            return row
    return ()


def check_rows(rows: list[Row], header: Row, request: Request) -> tuple[Layout, Counter[Row]]:
    """Return the layout and the distinct rows of tokens, once all are equally wide."""
    tokens, widths = Counter(rows), Counter[int]()
    del tokens[()], tokens[NEW_DOCUMENT]
    if not tokens:
        raise InputError(f"{request.path}: the file is empty: it has no line with a token")
    for row, count in tokens.items():
        widths[len(row)] += count
    width = max(2, len(header) or widths.most_common(1)[0][0])
    for row in tokens:
        if len(row) != width:
            cause = f"expected {width} columns, with a word and its tag, but found {len(row)}"
            if not any(map(has_tag, tokens)):
                cause += "; this looks like raw text, which `nerlab tag` reads"
            raise request.fault(rows.index(row) + 1, cause)
    return infer_layout(tokens, header, request), tokens


def numbers_tokens(cells: list[str]) -> bool:
    """Tell whether a column numbers each sentence's tokens, and not the sentences themselves."""
    repeated = [a for a, b in pairwise(cells) if a == b]  # then only a one-token sentence's `1`
    return all(cells) and {*repeated} <= {cells[0]} and 2 * len(repeated) < len(cells) - 1


def sentence_ranges(rows: list[Row], sentence: int | None) -> list[tuple[int, int]]:
    """Return each sentence's first row and the row after its last; `sentence` is a column."""
    edges = [index for index, row in enumerate(rows) if len(row) < 2]
    runs = [(a + 1, b) for a, b in zip([-1, *edges], [*edges, len(rows)], strict=True) if a + 1 < b]
    if sentence is None:
        return runs
    ranges: list[tuple[int, int]] = []
    names = [row[sentence] for start, end in runs for row in rows[start:end]]
    counts_tokens, current = numbers_tokens(names), None
    for start, end in runs:
        opens_document = not ranges or NEW_DOCUMENT in rows[ranges[-1][1] : start]
        for index in range(start, end):
            name, after_gap = rows[index][sentence], index == start
            restarts = name == names[0] or after_gap
            is_new = restarts if counts_tokens else name not in ("", current)
            if is_new or after_gap and opens_document:
                ranges.append((index, index + 1))
            ranges[-1], current = (ranges[-1][0], index + 1), name or current
    return ranges


def rows_to_corpus(
    rows: list[Row], tokens: Counter[Row], layout: Layout, request: Request
) -> Corpus:
    """Group rows of equal width into sentences and documents."""
    tags = tag_spellings((row[layout.tag] for row in tokens), request.tag_names)
    for row in tokens:
        if row[layout.tag] not in tags:
            raise request.fault(rows.index(row) + 1, why_no_tag(row[layout.tag], request.tag_names))
    if empty := {row for row in tokens if not row[layout.word]}:
        empty_lines = [line for line, row in enumerate(rows, 1) if row in empty]
        request.report("empty tokens are left out", empty_lines)
    first_word = next(iter(tokens))[layout.word]
    prefix = language[0] if (language := LANGUAGE.match(first_word)) else ""
    if not all(row[layout.word].startswith(prefix) for row in tokens):
        prefix = ""

    documents: list[Document] = [[]]
    lines, done = [], 0
    for start, end in sentence_ranges(rows, layout.sentence):
        if NEW_DOCUMENT in rows[done:start]:
            documents.append([])
        columns, done = list(zip(*filter(None, rows[start:end]), strict=True)), end
        words = (
            [word.removeprefix(prefix) for word in columns[layout.word]]
            if prefix
            else columns[layout.word]
        )
        syntax = columns[layout.word + 1 : layout.tag][:2]  # POS and chunk tags
        try:
            sentence = tagged_sentence(words, [tags[cell] for cell in columns[layout.tag]], *syntax)
        except ValueError as error:
            raise request.fault(start + 1 + words.index(""), str(error)) from None
        if sentence.words:
            documents[-1].append(sentence)
            lines.append(start + 1)
    return Corpus([document for document in documents if document], lines, line_per_token=True)
