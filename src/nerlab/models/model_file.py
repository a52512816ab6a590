"""The model file: a mark, a format version, a SHA-256, and a NumPy archive with no pickle."""

import hashlib
import io
import struct
import zipfile
from pathlib import Path
from typing import Any

from nerlab.archives import DAMAGED, from_archive, to_archive
from nerlab.errors import InputError
from nerlab.models.base import Model
from nerlab.models.migration import migrate
from nerlab.models.registry import kind_of, model_class
from nerlab.outputs import OutputKind

MARK = b"nerlab model\r\n\x1a\n"  # a copy that rewrites line ends spoils the mark itself
FORMAT_VERSION = 2
HEADER = struct.Struct(f"<{len(MARK)}sI32s")
MAX_MODEL_BYTES = 2_000_000_000  # unpacked; the bundled model takes a hundredth of this
MODEL_FILE = OutputKind("a model", MARK)
BUNDLED = Path(__file__).with_name("distilled") / "english.model"


def write_model(content: dict[str, Any], path: Path) -> None:
    """Save nested dicts and lists of JSON's types and NumPy arrays."""
    body = to_archive(content)
    MODEL_FILE.write(path, HEADER.pack(MARK, FORMAT_VERSION, hashlib.sha256(body).digest()) + body)


def read_model(path: Path) -> dict[str, Any]:
    """Return what `write_model` saved, once it is known to be whole."""
    too_large = InputError(f"{path}: larger than the limit of {MAX_MODEL_BYTES // 10**9} GB")
    if not MODEL_FILE.is_earlier_result(path):
        raise InputError(f"{path}: not a nerlab model; `nerlab train` makes one")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise too_large
    with path.open("rb") as file:
        header, body = file.read(HEADER.size), file.read()
    _, version, checksum = HEADER.unpack(header.ljust(HEADER.size, b"\0"))
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: has format {version}, which needs a newer nerlab")
    if hashlib.sha256(body).digest() != checksum:
        raise InputError(f"{path}: cut off or damaged (its checksum is wrong); copy it again")
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise too_large
        content: dict[str, Any] = from_archive(body)
    except DAMAGED as error:
        raise InputError(f"{path}: not written by nerlab: {error}") from None
    return content


def model_to_content(model: Model) -> dict[str, Any]:
    """Return what a model file holds of the model itself."""
    return {"kind": kind_of(model), "resources": model.resources, "models": model.to_stored()}


def content_to_model(content: dict[str, Any]) -> Model:
    """Rebuild the model that a file's content describes."""
    return model_class(content["kind"]).from_stored(
        migrate(content)["models"], content["resources"]
    )


def bundled_model() -> Model:
    """Load the bundled model, whose lexicon other kinds use too."""
    return content_to_model(read_model(BUNDLED))
