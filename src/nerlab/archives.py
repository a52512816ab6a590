"""Nested dicts and lists as bytes, without pickle: JSON, with arrays and bytes set aside."""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

DAMAGED = (
    EOFError,
    KeyError,
    RecursionError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def to_archive(content: Any) -> bytes:
    """Write nested dicts and lists as a NumPy archive, with a repeated array stored once."""
    arrays: dict[int, tuple[str, Any]] = {}

    def set_aside(item: Any) -> dict[str, str]:
        """What stands in the JSON for an array, or for bytes."""
        is_bytes = isinstance(item, bytes)
        array = np.frombuffer(item, np.uint8) if is_bytes else np.asarray(item)
        if array.dtype == object:
            raise TypeError(f"a {type(item).__name__} cannot be stored")
        name, _ = arrays.setdefault(id(item), (f"arr_{len(arrays)}", array))
        return {"bytes" if is_bytes else "array": name}

    outline = np.frombuffer(json.dumps(content, default=set_aside).encode(), np.uint8)
    archive = io.BytesIO()  # not compressed: unpacking would slow every start
    np.savez(archive, outline=outline, **dict(arrays.values()))
    return archive.getvalue()


def from_archive(data: bytes) -> Any:
    """Undo `to_archive`, with tuples as lists. Other bytes raise one of `DAMAGED`."""
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        arrays = dict(archive)

    def put_back(item: dict[str, Any]) -> Any:
        """Undo `set_aside`."""
        match item:
            case {"array": str(name)} if len(item) == 1:
                return arrays[name]
            case {"bytes": str(name)} if len(item) == 1:
                return arrays[name].tobytes()
        return item

    return json.loads(arrays["outline"].tobytes(), object_hook=put_back)
