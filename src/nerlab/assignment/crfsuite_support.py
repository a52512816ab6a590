"""Two things that CRFsuite lacks: a seed, and a complaint when the disk is full."""

import ctypes
import os
from pathlib import Path

from nerlab.errors import InputError


def seed_crfsuite(seed: int) -> None:
    """Seed the C library's generator, with which SGD shuffles. It takes seed 0 to mean 1."""
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed + 1)


def check_saved(model_file: str) -> None:
    """Refuse a model file that is cut off, since opening it would kill the process."""
    model = Path(model_file).read_bytes()
    last_part = model[int.from_bytes(model[44:48], "little") :]  # it states its name and size
    if last_part[:8] != b"AFRF" + len(last_part).to_bytes(4, "little"):
        raise InputError(f"no room for a CRF's weights in {Path(model_file).parent}")
