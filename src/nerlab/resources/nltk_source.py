"""Finding NLTK's part-of-speech tagger and WordNet."""

import tempfile
from io import StringIO
from pathlib import Path

import nltk

from nerlab.errors import DataUnavailable
from nerlab.resources.download import move_into_place, patient_sockets

NLTK_PACKAGES = {
    "averaged_perceptron_tagger_eng": "taggers/averaged_perceptron_tagger_eng",
    "wordnet": "corpora/wordnet.zip",
}


def find_nltk_data(
    download_dir: Path, remedy: str = "", packages: dict[str, str] = NLTK_PACKAGES
) -> str:
    """The folder that has these packages; NLTK fetches, and checks, whichever is missing."""
    folder = (download_dir / "nltk_data").absolute()
    for package, path in packages.items():
        if not (folder / path).exists():
            folder.mkdir(parents=True, exist_ok=True)
            # Fetched aside and then moved, so that a cut-off download is never taken for whole.
            with patient_sockets(), tempfile.TemporaryDirectory(dir=folder) as aside:
                if not nltk.download(package, aside, quiet=True, print_error_to=StringIO()):
                    raise DataUnavailable(f"NLTK could not fetch {package} into {folder}. {remedy}")
                move_into_place(Path(aside, path), folder / path)
    return str(folder)
