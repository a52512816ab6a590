"""How CRFsuite trains, and how its models are kept."""

import ctypes
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pycrfsuite

from nerlab.errors import InputError


def sgd(c2: float = 0.1, epochs: int = 8, rate: float = 0.07) -> dict[str, Any]:
    """Stochastic gradient descent with an L2 penalty: quick, and so good for comparisons."""
    # One trial at one rate turns off CRFsuite's search, so all models take equal steps.
    fixed_rate = {"calibration_eta": rate, "calibration_candidates": 1, "calibration_max_trials": 1}
    return {"algorithm": "l2sgd", "c2": c2, "max_iterations": epochs, **fixed_rate}


def lbfgs(c1: float, c2: float, iterations: int = 50) -> dict[str, Any]:
    """L-BFGS: slower, but it allows an L1 penalty (`c1`), which sets weak weights to zero."""
    return {"algorithm": "lbfgs", "c1": c1, "c2": c2, "max_iterations": iterations}


def seed_crfsuite(seed: int) -> None:
    """SGD shuffles with the C library's generator, which takes seed 0 to mean 1."""
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed + 1)


def written_model(train_into: Callable[[str], Any]) -> bytes:
    """The model that CRFsuite writes to a file. It ignores a full disk, so we check the end."""
    with tempfile.TemporaryDirectory() as folder:
        train_into(f"{folder}/model")
        model = Path(folder, "model").read_bytes()
    last_part = model[int.from_bytes(model[44:48], "little") :]  # it states its name and size
    if last_part[:8] != b"AFRF" + len(last_part).to_bytes(4, "little"):
        raise InputError(f"no room for a CRF's weights in {tempfile.gettempdir()}")
    return model


def open_crfsuite(model: bytes) -> Any:
    """CRFsuite's tagger. It reads `model` in place, so keep that for as long as it is used."""
    tagger = pycrfsuite.Tagger()
    tagger.open_inmemory(model)
    return tagger
