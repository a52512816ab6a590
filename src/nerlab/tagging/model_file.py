"""The model file: a mark, a format version, a SHA-256, and a NumPy archive with no pickle."""

import hashlib
import io
import struct
import zipfile
from pathlib import Path
from typing import Any

from nerlab.archives import DAMAGED, from_archive, to_archive
from nerlab.errors import InputError
from nerlab.files import check_writable, replacing

MARK = b"nerlab model\r\n\x1a\n"  # a copy that rewrites line ends spoils the mark itself
FORMAT_VERSION = 1
HEADER = struct.Struct(f"<{len(MARK)}sI32s")
MAX_MODEL_BYTES = 2_000_000_000  # unpacked; the bundled model takes a hundredth of this


def write_model(content: dict[str, Any], path: Path) -> None:
    """Save nested dicts and lists of JSON's types and NumPy arrays."""
    check_model_target(path)
    body = to_archive(content)
    with replacing(path) as draft:
        draft.write_bytes(HEADER.pack(MARK, FORMAT_VERSION, hashlib.sha256(body).digest()) + body)


def is_model(path: Path) -> bool:
    """Does the file begin as a model does?"""
    with path.open("rb") as file:
        return file.read(len(MARK)) == MARK


def check_model_target(path: Path) -> None:
    """Refuse, before any training, a place where a model cannot go or would replace other work."""
    if path.is_file() and path.stat().st_size and not is_model(path):
        raise InputError(f"{path} exists and is not a model, so it stays; choose another name")
    check_writable(path)


def read_model(path: Path) -> dict[str, Any]:
    """What `write_model` saved, once it is known to be whole."""
    too_large = InputError(f"{path}: larger than the limit of {MAX_MODEL_BYTES // 10**9} GB")
    if not is_model(path):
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
