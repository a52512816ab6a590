"""Downloading a file, with progress and a checksum."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pooch

from nerlab.errors import DataUnavailable

TIMEOUT_SECONDS = 30  # of silence from the server, not of the whole download


@contextmanager
def patient_sockets() -> Iterator[None]:
    """Give a time-out to a library's downloader that has none of its own."""
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)


def move_into_place(draft: Path, path: Path) -> None:
    """Give a finished file or folder its name, unless another run has just done the same."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise


def download(url: str, sha256: str | None, path: Path, remedy: str) -> Path:
    """Fetch `url` to `path` unless the right file is there; `remedy` says what to do otherwise."""
    pooch.get_logger().setLevel("WARNING")  # its notes would repeat the progress bar
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
    except ValueError:
        raise DataUnavailable(f"{url} does not have the expected checksum. {remedy}") from None
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise DataUnavailable(f"could not download {url} ({cause}). {remedy}") from None
    return path
