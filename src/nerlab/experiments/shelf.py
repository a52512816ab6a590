"""Keeping finished models in a folder, so that a run which was cut off can go on from them."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from nerlab.archives import DAMAGED, from_archive, to_archive
from nerlab.errors import InputError
from nerlab.experiments.fingerprints import content_hash
from nerlab.files import replacing
from nerlab.models.tagger import Tagger


def shelf_paths(folder: Path, taggers: Mapping[str, Tagger], *others: Any) -> dict[str, Path]:
    """A file for each model. Any change to the study's code, settings or data renames them all."""
    unfitted = {name: (type(t), vars(t) | {"learned": None}) for name, t in taggers.items()}
    libraries = sorted(f"{d.name} {d.version}" for d in metadata.distributions())
    study = content_hash((unfitted, others, libraries, sys.version))[:20]
    return {name: folder / f"{study}-{index}.npz" for index, name in enumerate(taggers)}


def shelved(paths: dict[str, Path]) -> dict[str, Any]:
    """What is there and whole; the rest will be trained again."""
    outcomes = {}
    for name, path in paths.items():
        with suppress(OSError, *DAMAGED):
            outcomes[name] = from_archive(path.read_bytes())
    return outcomes


def shelve(outcome: Any, path: Path) -> None:
    """Store one finished model."""
    try:
        with replacing(path) as draft:
            draft.write_bytes(to_archive(outcome))
    except OSError as error:
        raise InputError(f"cannot keep a model in {path.parent}: {error.strerror}") from None
