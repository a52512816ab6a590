"""Try every pinned download against a clone of its repository, served from loopback.

The Wikipedia archive is served whole, as GitHub packs it, to an empty download folder. The pages
that this makes must be those in EXPECTED_PAGES.

usage: python benchmarks/cold_start.py EXPECTED_PAGES OWNER/NAME=GIT_FOLDER ...
"""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from nerlab.resources import wiki_source
from nerlab.resources.conll_source import CONLL_SHA256, CONLL_URL
from nerlab.resources.corrected_test import CORRECTED_SHA256, CORRECTED_URL
from nerlab.resources.download import download
from nerlab.resources.tweet_source import catalogue

CLONES = dict(argument.split("=", 1) for argument in sys.argv[2:])


def absent_files(clone: str, commit: str) -> list[str]:
    """List the files that a partial clone lacks. Were one an article, the checksum would fail."""
    tree = subprocess.run(["git", "-C", clone, "ls-tree", "-rl", commit], capture_output=True)
    rows = (line.split("\t") for line in tree.stdout.decode().splitlines())
    absent = [path for details, path in rows if details.endswith("BAD")]
    print(f"Not in the clone, so not in the archive: {', '.join(absent) or 'nothing'}.")
    return absent


class GitHubStandIn(BaseHTTPRequestHandler):
    """Answers /OWNER/NAME/COMMIT/PATH and /OWNER/NAME/archive/COMMIT.tar.gz from the clones."""

    def do_GET(self) -> None:
        _, owner, name, first, rest = self.path.split("/", 4)
        job = ["cat-file", "blob", f"{first}:{rest}"]
        if first == "archive":
            commit = rest.removesuffix(".tar.gz")
            job = ["archive", "--format=tar.gz", f"--prefix={name}-{commit}/", commit]
            job += [f":!{path}" for path in absent_files(CLONES[f"{owner}/{name}"], commit)]
        self.send_response(200)
        self.end_headers()
        command = ["git", "-C", CLONES[f"{owner}/{name}"], *job]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as git, suppress(ConnectionError):
            shutil.copyfileobj(git.stdout, self.wfile)  # the reader of the archive stops early

    def log_message(self, *_: object) -> None:
        pass


def pages_in(folder: Path) -> dict[str, bytes]:
    return {file.name: gzip.decompress(file.read_bytes()) for file in folder.glob("*.gz")}


def main() -> int:
    os.environ["no_proxy"] = "127.0.0.1"
    server = ThreadingHTTPServer(("127.0.0.1", 0), GitHubStandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"http://127.0.0.1:{server.server_port}"
    pinned = {f"{CONLL_URL}/{split}.txt": sha256 for split, sha256 in CONLL_SHA256.items()}
    pinned[CORRECTED_URL] = CORRECTED_SHA256
    pinned |= {url: sha256 for sha256, url in catalogue().values()}
    with tempfile.TemporaryDirectory() as folder:
        for url, sha256 in pinned.items():
            download(host + urlsplit(url).path, sha256, Path(folder, sha256), "Mend its address.")
        print(f"All {len(pinned)} pinned files have their checksums.", flush=True)

        wiki_source.WIKI_URL, start = host + urlsplit(wiki_source.WIKI_URL).path, time.time()
        made = wiki_source.find_pages([], Path(folder, "empty"), workers=2)
        seconds, pages = time.time() - start, pages_in(made)
    same = pages == pages_in(Path(sys.argv[1]))
    count = sum(content.count(b"\n") for content in pages.values())
    print(f"{count:,} pages in {seconds:.0f} s, {'the same as' if same else 'NOT'} those expected.")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
