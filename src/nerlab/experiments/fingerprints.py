"""A hash of all that decides a result: data, settings, and every function that they can reach."""

import copyreg
import dis
import hashlib
import sys
import uuid
from collections.abc import Iterable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np

PLAIN_TYPES = {str, bytes, int, float, bool, type(None)}


def is_installed(module_name: str) -> bool:
    """A library's code is known by its name and version; only our own has to be read."""
    top = module_name.partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    return top != "__main__" and (top in sys.stdlib_module_names or "-packages" in file)


def global_names(code: CodeType) -> list[str]:
    """The global names that some code reads, its inner functions included."""
    reads = ("LOAD_GLOBAL", "LOAD_NAME")
    own = [step.argval for step in dis.get_instructions(code) if step.opname in reads]
    return own + [n for c in code.co_consts if isinstance(c, CodeType) for n in global_names(c)]


def ingredients(thing: Any) -> Iterable[Any]:
    """What an object is made of. Line numbers are left out, since they change no result."""
    if isinstance(thing, (list, tuple)):
        return thing
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, np.ndarray):
        return [thing.tolist() if thing.dtype == object else joblib.hash(thing, "sha1")]
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames
    if isinstance(thing, (property, staticmethod, classmethod)):
        return [thing.fget if isinstance(thing, property) else thing.__func__]
    if isinstance(thing, (FunctionType, type, ModuleType)):
        module, name = (
            getattr(thing, "__module__", thing.__name__),
            getattr(thing, "__qualname__", ""),
        )
        if is_installed(module) and "<" not in name:
            return module, name
        if isinstance(thing, FunctionType):
            function = getattr(thing, "plain_loop", thing)  # compiled or not, it does the same
            closure = [cell.cell_contents for cell in function.__closure__ or ()]
            reached = [function.__globals__.get(n) for n in global_names(function.__code__)]
            return (
                function.__code__,
                function.__defaults__,
                function.__kwdefaults__,
                closure,
                reached,
            )
        members = {
            name: member
            for name, member in vars(thing).items()
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        }
        return getattr(thing, "__bases__", ()), members
    reduce = copyreg.dispatch_table.get(type(thing))
    state = reduce(thing) if reduce else thing.__reduce_ex__(4)  # as pickle would see it
    if isinstance(state, str):
        return state, getattr(thing, "__module__", ""), getattr(thing, "__wrapped__", None)
    return [*state[:3], *(list(items or ()) for items in state[3:5])]


def content_hash(thing: Any) -> str:
    """The same in every process; for what cannot be looked into, different every time."""
    seen: dict[int, tuple[Any, str]] = {}

    def describe(part: Any) -> str:
        """Each object is taken apart once."""
        if type(part) in PLAIN_TYPES:
            return repr(part)
        if id(part) not in seen:
            seen[id(part)] = part, f"circle {getattr(part, '__qualname__', '')}"
            unordered = isinstance(part, (set, frozenset))
            parts = sorted(map(describe, part)) if unordered else map(describe, ingredients(part))
            text = ",".join([describe(type(part)), *parts])
            seen[id(part)] = part, hashlib.sha256(text.encode()).hexdigest()
        return seen[id(part)][1]

    try:
        return describe(thing)
    except (TypeError, ValueError, RecursionError):
        return uuid.uuid4().hex
