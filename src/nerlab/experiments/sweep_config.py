"""Reading the YAML files of `nerlab experiment`."""

import math
import re
from collections.abc import Callable
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from nerlab.errors import InputError
from nerlab.files import decode

MAX_CONFIG_BYTES = 100_000
MAX_RUNS = 1000
Rule = tuple[str, Callable[[str], Any]]  # what is expected, and how to read it


def whole(low: int, high: int) -> Rule:
    """Make the rule for a whole number in a range."""
    return f"a whole number from {low} to {high}", lambda text: within(int(text), low, high)


def number(low: float, high: float) -> Rule:
    """Make the rule for any number in a range."""
    return f"a number from {low:g} to {high:g}", lambda text: within(float(text), low, high)


def within(value: float, low: float, high: float) -> float:
    """Return a value, or raise ValueError if it is out of range."""
    if not low <= value <= high:
        raise ValueError
    return value


def one_of(*names: str, **other_spellings: str) -> Rule:
    """Make the rule for a choice among names, in any letter case."""
    meanings = {name.lower(): name for name in names} | other_spellings
    return " or ".join(names), lambda text: meanings[text.lower()]


TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
SWITCH: Rule = "true or false", lambda text: TRUTHS[text.lower()]
REQUIRED: dict[str, Rule] = {
    "path_vectors": ("a file of vectors, or a gensim.downloader model", str),
    "path_dataset": ("a folder with the three splits, or conll2003", str),
    "task": one_of("ner", "pos", "chunk", chunks="chunk", chunking="chunk"),
    "algorithm": one_of("LRC", "MLP"),
    "window": whole(1, 5),
}
OPTIONAL: dict[str, Rule] = {
    "case": SWITCH,
    "multi_class": one_of("multinomial", "ovr"),
    "hidden": whole(1, 4096),
    "epochs": whole(1, 1000),
    "learning_rate": number(1e-6, 1),
    "alpha": number(0, 100),
    "train_on_valid": SWITCH,
    "seed": whole(0, 2**30),
}


def read_settings(path: Path) -> dict[str, list[Any]]:
    """Read each key's values. Only the outline is parsed; a value means what its key needs."""
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_CONFIG_BYTES // 1000} kB")
    try:
        outline = yaml.compose(re.sub("[\t\xa0]", " ", decode(path.read_bytes())), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{where}: not valid YAML: {getattr(error, 'problem', error)}") from None
    if not isinstance(outline, yaml.MappingNode):
        raise InputError(f"{path}: expected lines such as `window: 2`")
    rules, settings = REQUIRED | OPTIONAL, {}
    for key_node, node in outline.value:
        key, where = str(key_node.value).lower(), f"{path}, line {key_node.start_mark.line + 1}"
        if key not in rules:
            hint = " or ".join(get_close_matches(key, rules, 1) or rules)
            raise InputError(f"{where}: unknown key {key[:40]!r}; did you mean {hint}?")
        if key in settings:
            raise InputError(f"{where}: {key} is given twice; for a sweep, write a list")
        items = node.value if isinstance(node, yaml.SequenceNode) and node.value else [node]
        settings[key] = list(dict.fromkeys(read_value(where, key, rules[key], i) for i in items))
    if missing := [key for key in REQUIRED if key not in settings]:
        raise InputError(f"{path}: lacks {', '.join(missing)}")
    return {key: settings[key] for key in rules if key in settings}


def read_value(where: str, key: str, rule: Rule, node: yaml.Node) -> Any:
    """Read one value by its key's rule, or say what was expected."""
    expected, read = rule
    text = node.value.strip() if isinstance(node, yaml.ScalarNode) else ""
    try:
        if text:
            return read(text)
    except (KeyError, ValueError):
        pass
    raise InputError(f"{where}: {key} must be {expected}{f', not {text!r}' if text else ''}")


def read_sweep(path: Path) -> list[dict[str, Any]]:
    """List every combination of the file's lists."""
    settings = read_settings(path)
    if (count := math.prod(map(len, settings.values()))) > MAX_RUNS:
        raise InputError(f"{path}: makes {count:,} runs; the limit is {MAX_RUNS:,}")
    return [dict(zip(settings, values, strict=True)) for values in product(*settings.values())]
