"""The download folder of the commands; the notebook has its own setting, with the same default."""

import os
from pathlib import Path


def download_folder() -> Path:
    """Return the folder that `NERLAB_DATA` names, or else the user's cache."""
    return Path(os.getenv("NERLAB_DATA") or "~/.cache/nerlab").expanduser()
