"""Finding CoNLL-2003: the user's files, else the download folder, else the web."""

from pathlib import Path

from nerlab.errors import InputError
from nerlab.resources.download import download, file_sha256

CONLL_URL = (
    "https://raw.githubusercontent.com/kamalkraj/Named-Entity-Recognition-with-Bidirectional-"
    "LSTM-CNNs/199b65ff35e8ebbb4195fdbb576ea085ceb277f5/data"
)
CONLL_SHA256 = {
    "train": "213953b5522fb7924802d883e50f027b2c6ffb5d4d0e63368ed82909f9b60423",
    "valid": "c02eb19809eafb83998326a0481942eb37d96f31826ae387cfe8773699969f5b",
    "test": "dc4ac7f3d6d01a6bec59261814561da3b287b6b493b97d1f69c580b52ec1831b",
}
SPLIT_NAMES = {
    "train": ("train.txt", "eng.train"),
    "valid": ("valid.txt", "dev.txt", "eng.testa"),
    "test": ("test.txt", "eng.testb"),
}


def own_splits(folders: list[Path]) -> dict[str, Path]:
    """Find the splits that the user has put in these folders: all three, or none."""
    files = [file for folder in folders for file in sorted(folder.glob("*")) if file.is_file()]
    found: dict[str, Path] = {}
    for split, names in SPLIT_NAMES.items():
        for file in files:
            name = file.name.lower()  # Windows likes to add .txt to a name such as eng.train
            is_match = name in names or name.removesuffix(".txt") in names
            if is_match and file_sha256(found.setdefault(split, file)) != file_sha256(file):
                raise InputError(f"{found[split]} and {file} differ; keep one {split} split")
    missing = [" or ".join(names) for split, names in SPLIT_NAMES.items() if split not in found]
    if found and missing:
        raise InputError(
            f"found {', '.join(map(str, found.values()))}, but not {', nor '.join(missing)}. "
            f"Put all three splits in {folders[0]}/, or none to have them downloaded."
        )
    return found


def downloaded_splits(download_dir: Path, remedy: str) -> dict[str, Path]:
    """Return the splits in the download folder, fetching any that is not there."""
    folder = download_dir / "conll2003"
    return {
        split: download(f"{CONLL_URL}/{split}.txt", sha256, folder / f"{split}.txt", remedy)
        for split, sha256 in CONLL_SHA256.items()
    }


def find_conll(data_dir: Path, download_dir: Path) -> dict[str, Path]:
    """Find the three splits. Colab puts uploads beside the notebook, so look there too."""
    remedy = f"Put CoNLL-2003's train.txt, valid.txt and test.txt in {data_dir}/ and run again."
    return own_splits([data_dir, Path()]) or downloaded_splits(download_dir, remedy)
