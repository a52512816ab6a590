"""Finding CoNLL-2003's test set with the labels that Wang et al. (2019) have mended."""

from pathlib import Path

from nerlab.resources.download import download

CORRECTED_URL = (
    "https://raw.githubusercontent.com/ZihanWangKi/CrossWeigh/"
    "77d0c2dbf1a039211426f0fecb11daabba8e7bd1/data/conllpp_test.txt"
)
CORRECTED_SHA256 = "4eb3b5114787d0df24087e9c9dfc956abf4cfd5e201bc1056b48ff4f7b37c0e8"


def find_corrected_test(download_dir: Path) -> Path:
    """Return the file in the download folder, fetching it first if it is not there."""
    path = download_dir / "conll2003" / "test_corrected.txt"
    return download(CORRECTED_URL, CORRECTED_SHA256, path, f"Put that file at {path}.")
