"""Recording which code ran, so that results are never handed in beside other code."""

import sys
from zlib import crc32

RECORD_START = "Checksums of the cells that ran:"


def code_checksum(source: str) -> str:
    """Return a short checksum of a cell's code, whatever its empty lines and lines of comment."""
    lines = [line.rstrip() for line in source.split("\n") if line.strip()[:1] not in ("", "#")]
    return format(crc32("\n".join(lines).encode(errors="replace")) >> 8, "06x")


def print_run_record() -> None:
    """In a notebook, print the checksum of every cell that has run, in order."""
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        print(RECORD_START, *map(code_checksum, shell.history_manager.input_hist_raw))
