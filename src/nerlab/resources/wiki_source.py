"""Finding the Wikipedia pages: the user's own, else the download folder, else the web."""

import gzip
import hashlib
import tarfile
import tempfile
import zlib
from pathlib import Path

from nerlab.errors import DataUnavailable, InputError
from nerlab.resources.conll_source import Source
from nerlab.resources.download import download, move_into_place
from nerlab.resources.page_files import byte_blocks, page_files
from nerlab.resources.wiki_conversion import convert_archive

WIKI_URL = (
    "https://github.com/vinhqdang/wikipedia_analysis/archive/"
    "a8a849c8bd5dd6101ebbe8e204e8c7722e99527f.tar.gz"
)
WIKI_PAGE_COUNT = 20_000
WIKI_SHA256 = "28400eb030bdc03b4ee73446c650a8998a36f68cb27e25a0ecce6fbb02ea2759"


def content_sha256(pages: Path) -> str:
    """The hash of the pages themselves: an archive's bytes change when it is packed again."""
    digest = hashlib.sha256()
    for file in page_files(pages):
        for block in byte_blocks(file):
            digest.update(block)
    return digest.hexdigest()


def make_pages(folder: Path, remedy: str, workers: int) -> None:
    """Download the archive (about 500 MB) and convert it; `folder` appears whole or not at all."""
    archive = download(WIKI_URL, None, folder.with_name("wiki_source.tar.gz"), remedy)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        try:
            convert_archive(archive, draft, WIKI_PAGE_COUNT, workers)
        except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error):
            archive.unlink(missing_ok=True)
            raise DataUnavailable(f"{WIKI_URL} arrived damaged; run again. {remedy}") from None
        move_into_place(draft, folder)
    archive.unlink(missing_ok=True)


def downloaded_pages(download_dir: Path, remedy: str, workers: int) -> Source:
    """The pages in the download folder, made first if they are not there."""
    folder, origin = download_dir / "wiki_pages", "download folder"
    if not any(page_files(folder)):
        make_pages(folder, remedy, workers)
        origin = "downloaded now"
    if content_sha256(folder) != WIKI_SHA256:
        raise InputError(
            f"{folder} does not hold the expected pages (their checksum differs). Delete it to "
            f"download them again, or move its files elsewhere and use them as your own. {remedy}"
        )
    return Source(folder, f"{origin}: wiki_pages/", WIKI_SHA256)


def find_pages(wiki_dir: Path, download_dir: Path, workers: int) -> Source:
    """The pages, as a folder or a zip."""
    for own in (wiki_dir, Path(f"{wiki_dir}.zip"), Path("wiki_pages.zip")):
        if any(page_files(own)):
            return Source(own, f"your pages in {own}", content_sha256(own))
    remedy = f"Put Wikipedia pages in {wiki_dir}/ or in wiki_pages.zip and run again."
    return downloaded_pages(download_dir, remedy, workers)
