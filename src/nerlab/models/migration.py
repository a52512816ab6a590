"""Bringing the content of an older model file up to date. No other code knows of older files."""

from typing import Any

import numpy as np

# Format 1 did not store its one network's layers.
FORMAT_1_ARCHITECTURE = {
    "spellings": ["word", "shape", "short", "tail", "prefix3", "suffix3"],
    "word_columns": {
        "case": 5, "usual_case": 8, "rarity": 8, "glove256": 257, "wiki256": 257, "head": 22,
        "guess": 21, "guess_if_name": 17, "in_names": 17, "early_in_names": 17, "late_in_names": 17,
    },
    "token_columns": {
        "run": 10, "elsewhere": 5, "line": 18, "story": 4, "name_type": 17, "name_fame": 4,
        "name_place": 5,
    },
    "token_layers": {"near": ["", "-1", "+1"], "far": ["", "-1.-1", "+1.+1"]},
    "gate": None,
    "name_layers": {
        "sentence": ["", "first", "last", "first.-1", "last.+1", "last.+1.+1", "top"],
        "story": ["", "previous", "next", "fullest"],
        "company": ["", "-1", "+1", "before", "after"],
    },
    "pools": {},
}  # fmt: skip


def migrate_student(stored: dict[str, Any]) -> None:
    """Describe the layers of a network of format 1, and end its table in a row of zeros."""
    for state in stored.values():
        if "architecture" not in state:
            state["table"] = np.pad(state["table"], [(0, 1), (0, 0)])
            state["architecture"] = FORMAT_1_ARCHITECTURE


def migrate(content: dict[str, Any]) -> dict[str, Any]:
    """Return a model file's content as this release would have written it."""
    models = content["models"]
    if content["kind"] == "student":
        migrate_student(models)
    if content["kind"] == "tweets":
        is_crf = "templates" in models["news"]["cased"]  # as in release 0.1.0
        if models.setdefault("news_kind", "crf" if is_crf else "student") == "student":
            migrate_student(models["news"])
    return content
