"""Reading a stream of any size as pieces of text of a bounded size."""

import codecs
import re
from collections.abc import Iterator
from io import BufferedReader, IncrementalNewlineDecoder

from nerlab.corpus.lines import cut_point
from nerlab.errors import InputError
from nerlab.files import as_windows_1252, marked_encoding

PIECE_CHARACTERS = 1_000_000  # the most that is held at once, and so the longest unbroken line
codecs.register_error("windows-1252", as_windows_1252)


def arriving_text(stream: BufferedReader, name: str, keep_line_ends: bool = False) -> Iterator[str]:
    """Give the text as it arrives, decoded as `files.decode` does, up to any fault in it."""
    marked = marked_encoding(stream.peek(4)[:4])
    errors = "windows-1252" if marked.startswith("utf-8") else "strict"
    characters = codecs.getincrementaldecoder(marked)(errors)
    decoder, line = IncrementalNewlineDecoder(characters, translate=not keep_line_ends), 1
    while True:
        block = stream.read1(PIECE_CHARACTERS)
        try:
            text, nul, _ = decoder.decode(block, final=not block).partition("\0")
        except UnicodeDecodeError as error:
            raise InputError(f"{name}, after line {line}: not {marked}: {error.reason}") from None
        yield text
        line += text.count("\n")
        if nul:
            raise InputError(f"{name}, line {line}: not plain text; save it as UTF-8 text")
        if not block:
            return


def text_pieces(arriving: Iterator[str]) -> Iterator[str]:
    """Give pieces cut at the best breaks, which do not depend on how the bytes arrive."""
    held: list[str] = []
    size = 0
    try:
        for text in arriving:
            held.append(text)
            size += len(text)
            while size > PIECE_CHARACTERS:
                whole = "".join(held)
                end = cut_point(whole, 0, PIECE_CHARACTERS)
                yield whole[:end]
                held, size = [whole[end:]], size - end
    except InputError:
        yield "".join(held)
        raise
    yield "".join(held)


def line_groups(arriving: Iterator[str], name: str) -> Iterator[list[str]]:
    """Give the lines, with their ends, in groups as soon as they have arrived."""
    held, count = "", 0
    try:
        for text in arriving:
            *lines, held = re.split(r"(?<=\n)|(?<=\r)(?!\n)", held + text)
            if len(lines[0] if lines else held) > PIECE_CHARACTERS:
                held = ""
                raise InputError(
                    f"{name}, line {count + 1}: over {PIECE_CHARACTERS:,} characters; "
                    "without --lines or --column there is no limit"
                )
            yield lines
            count += len(lines)
    except InputError:
        yield [held] if held else []
        raise
    yield [held] if held else []
