"""Finding NLTK's data, such as its stopwords."""

import tempfile
from io import StringIO
from pathlib import Path

import nltk

from nerlab.resources.download import try_download


def find_nltk_data(resource: str, download_dir: Path) -> None:
    """Make a resource such as `corpora/stopwords` known to NLTK, fetching it if need be."""
    folder = (download_dir / "nltk_data").absolute()
    path = folder / resource

    def fetch() -> None:
        """Download aside and then move, so that a cut-off download is never taken for whole."""
        with tempfile.TemporaryDirectory(dir=folder) as aside:
            nltk.download(path.stem, aside, raise_on_error=True, print_error_to=StringIO())
            if not path.exists():  # another run may have been quicker
                Path(aside, resource).replace(path)

    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        try_download(f"NLTK's {path.stem}", fetch, f"Put it at {path} and run again.")
    for entry in [folder, path.parent, path, *path.rglob("*")]:
        if entry.stat().st_mode & 0o022:  # NLTK refuses data that other accounts can change
            entry.chmod(entry.stat().st_mode & ~0o022)
    if str(folder) not in nltk.data.path:
        nltk.data.path.insert(0, str(folder))
