"""Finding the Wikipedia pages: the user's own, else the download folder, else the web."""

import gzip
import hashlib
import json
import re
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.request import urlopen

from joblib import delayed
from tqdm import tqdm

from nerlab.resources.download import try_download
from nerlab.resources.page_files import page_files
from nerlab.workers import worker_pool

CODE_POINT = re.compile(r"<U\+((?:000[0-9A-F]|0010)?[0-9A-F]{4})>")  # the archive's form of `ó`
# WikiExtractor would fill these from the clock.
CLOCK = re.compile(r"\{\{[^{}]*current(?:year|month|day|hour|time)\s*\}\}", re.IGNORECASE)
# The archive has no titles, but an article's first bold phrase is nearly always its title.
BOLD_TITLE = re.compile(
    r"^(?![ |!{}:;*=<])(?:(?!''').){0,80}'''+(\w(?:(?!'')[^\n\[\]{}<>|]){1,99})'''", re.MULTILINE
)
WIKI_URL = (
    "https://github.com/vinhqdang/wikipedia_analysis/archive/"
    "a8a849c8bd5dd6101ebbe8e204e8c7722e99527f.tar.gz"
)
ARTICLE_COUNT = 29_468  # the English ones; other languages follow, and are not downloaded
ARTICLES_SHA256 = "c95772653340d7ceea8fb3a605320966b2a57937a1fe74f735c9ad06d370037c"
PAGE_COUNT, PAGES_PER_FILE = 20_000, 1000


def convert_article(number: int, source: bytes) -> tuple[int, str, bytes] | None:
    """Return an article's number, title and JSON line; None if it has no title or no link."""
    from wikiextractor.extract import Extractor

    wikitext = source.decode("utf-8", errors="replace")
    wikitext = CLOCK.sub("", CODE_POINT.sub(lambda code: chr(int(code[1], 16)), wikitext))
    if not (bold := BOLD_TITLE.search(wikitext.split("\n==")[0])):
        return None
    title = " ".join(bold[1].split())
    extractor = Extractor(str(number), "", "", title, [wikitext], keepLinks=True)
    text = "\n".join(extractor.clean_text(wikitext, html_safe=True))
    line = json.dumps({"id": str(number), "title": title, "text": text}, ensure_ascii=False)
    return (number, title, f"{line}\n".encode(errors="replace")) if "&lt;a href" in text else None


def stream_articles() -> Iterator[tuple[int, bytes]]:
    """Give each English article's number and wikitext as it arrives, and then check them all."""
    checksum, count = hashlib.sha256(), 0
    with urlopen(WIKI_URL) as response, tarfile.open(fileobj=response, mode="r|gz") as archive:
        for member in archive:
            number = re.fullmatch(r".*/lang_model/enwiki/text/(\d+)", member.name)
            if number and (file := archive.extractfile(member)):
                checksum.update(wikitext := file.read())
                yield int(number[1]), wikitext
                if (count := count + 1) == ARTICLE_COUNT:
                    break
    if checksum.hexdigest() != ARTICLES_SHA256:
        raise ValueError("its articles do not have the expected checksum")


def make_pages(folder: Path, workers: int) -> None:
    """Write the first pages with distinct titles; `folder` appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        articles = tqdm(
            stream_articles(), "Converting articles", ARTICLE_COUNT, delay=2, mininterval=2
        )
        converted = worker_pool(workers)(delayed(convert_article)(*article) for article in articles)
        by_title: dict[str, bytes] = {}
        for _, title, line in sorted(filter(None, converted)):
            by_title.setdefault(title, line)
        lines, draft = list(by_title.values())[:PAGE_COUNT], Path(scratch, "pages")
        draft.mkdir()
        for index, start in enumerate(range(0, len(lines), PAGES_PER_FILE)):
            content = gzip.compress(b"".join(lines[start : start + PAGES_PER_FILE]), 3, mtime=0)
            (draft / f"wiki_{index:02}.jsonl.gz").write_bytes(content)
        if not any(page_files(folder)):  # another run may have been quicker
            draft.replace(folder)


def find_pages(own_places: list[Path], download_dir: Path, workers: int) -> Path:
    """Return the first folder or zip that has pages; if none has, download them."""
    folder = download_dir / "wiki_pages"
    for place in [*own_places, folder]:
        if any(page_files(place)):
            return place
    remedy = f"Put Wikipedia pages in {[*own_places, folder][0]}/ and run again."
    try_download(WIKI_URL, lambda: make_pages(folder, workers), remedy)
    return folder
