"""Downloading, with retries and a checksum."""

import hashlib
import re
import socket
import time
from collections.abc import Callable
from pathlib import Path
from urllib.request import getproxies, urlopen

from nerlab.errors import DataUnavailable, InputError
from nerlab.files import write_file

TIMEOUT_SECONDS = 30  # of silence from the server, not of the whole download
RETRY_WAITS = (2, 5, 20)  # seconds


def try_download(what: str, fetch: Callable[[], object], remedy: str) -> None:
    """Call `fetch`, again if the server is busy; a failure names its cause and the `remedy`."""
    waits, usual_timeout = list(RETRY_WAITS), socket.getdefaulttimeout()
    while True:
        try:
            socket.setdefaulttimeout(TIMEOUT_SECONDS)  # gensim and NLTK set none of their own
            fetch()
            return
        except InputError:
            raise
        except Exception as error:  # gensim raises a bare Exception
            if not (waits and re.search(r"HTTP Error (429|5\d\d)", str(error))):
                route = " through your proxy" if "https" in getproxies() else ""
                raise DataUnavailable(
                    f"could not download {what}{route}: {error}. {remedy}"
                ) from None
        finally:
            socket.setdefaulttimeout(usual_timeout)
        time.sleep(waits.pop(0))


def file_sha256(path: Path) -> str:
    """Return the checksum of a file's content."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def download(url: str, sha256: str, path: Path, remedy: str) -> Path:
    """Fetch `url` to `path`, unless a file with the right checksum is there."""

    def fetch() -> None:
        with urlopen(url) as response:
            content = response.read()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise ValueError("it does not have the expected checksum")
        write_file(path, content)

    if not (path.is_file() and file_sha256(path) == sha256):
        try_download(url, fetch, remedy)
    return path
