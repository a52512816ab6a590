"""Finding the tweet data: the download folder, else the pinned addresses."""

from functools import cache
from pathlib import Path

from nerlab.resources.download import download

CATALOGUE = Path(__file__).with_name("tweet_files.tsv")


@cache
def catalogue() -> dict[str, list[str]]:
    """Return each file's checksum and address, under its path within `tweets/`."""
    _, *rows = (line.split("\t") for line in CATALOGUE.read_text().splitlines())
    return {name: source for name, *source in rows}


def tweet_file(name: str, download_dir: Path) -> Path:
    """Return one of the pinned files, fetching it if need be."""
    (digest, url), path = catalogue()[name], download_dir / "tweets" / name
    return download(url, digest, path, f"Put that file at {path} and run again.")


def tweet_files(folder: str, download_dir: Path) -> list[Path]:
    """Return all the pinned files whose paths begin so."""
    return [tweet_file(name, download_dir) for name in catalogue() if name.startswith(folder)]
