"""Keeping a training run's state on disk, so that it can go on after an interruption."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from nerlab.errors import InputError
from nerlab.files import replacing


def save_checkpoint(path: Path, trained: list[Any], optimiser: Any) -> None:
    """The weights that change, and the optimiser's memory of each."""
    tensors = {
        f"{index} {name}": tensor.detach().contiguous()
        for index, weight in enumerate(trained)
        for name, tensor in ({"weight": weight} | optimiser.state.get(weight, {})).items()
    }
    with replacing(path) as draft:
        try:
            save_file(tensors, draft)
        except SafetensorError as error:
            raise InputError(f"{path}: cannot write the checkpoint: {error}") from None


def restore_checkpoint(path: Path, trained: list[Any], optimiser: Any) -> int:
    """Put all back, and return the number of steps that were done."""
    try:
        tensors = load_file(path)
    except SafetensorError:
        raise InputError(f"{path}: damaged; delete it to train from the start") from None
    for key, tensor in tensors.items():
        index, name = key.split()
        weight = trained[int(index)]
        if name == "weight":
            weight.data.copy_(tensor)
        else:
            optimiser.state[weight][name] = tensor.to(weight.device, copy=True)
    return max(int(state["step"]) for state in optimiser.state.values())
