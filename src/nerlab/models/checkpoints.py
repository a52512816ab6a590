"""Saving the state of a PyTorch training, to go on from after an interruption."""

import time
from pathlib import Path
from typing import Any

import joblib
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from nerlab.errors import InputError
from nerlab.files import replacing

CHECKPOINT_SECONDS = 180.0


class Checkpoint:
    """A file for an optimiser's weights and its memory of each; with no `stem`, there is none.

    It is named after all that decides the `run`, so that no other run's state is ever taken up.
    """

    def __init__(self, stem: Path | None, run: object, optimiser: Any) -> None:
        self.path = stem and stem.with_name(f"{stem.name}.{joblib.hash(run)[:12]}.checkpoint")
        self.optimiser, self.saved = optimiser, time.monotonic()
        self.weights = [weight for group in optimiser.param_groups for weight in group["params"]]

    def restore(self) -> int:
        """Put all back if there is a file, and return the number of steps that were done."""
        if not (self.path and self.path.exists()):
            return 0
        try:
            tensors = load_file(self.path)
        except SafetensorError:
            raise InputError(f"{self.path}: damaged; delete it to train from the start") from None
        for key, tensor in tensors.items():
            index, name = key.split()
            weight = self.weights[int(index)]
            if name == "weight":
                weight.data.copy_(tensor)
            else:
                self.optimiser.state[weight][name] = tensor.to(weight.device, copy=True)
        return max(int(state["step"]) for state in self.optimiser.state.values())

    def save_if_due(self) -> None:
        """Write the file, if the last one is some minutes old."""
        if not self.path or time.monotonic() - self.saved < CHECKPOINT_SECONDS:
            return
        tensors = {
            f"{index} {name}": tensor.detach().contiguous()
            for index, weight in enumerate(self.weights)
            for name, tensor in ({"weight": weight} | self.optimiser.state.get(weight, {})).items()
        }
        with replacing(self.path) as draft:
            try:
                save_file(tensors, draft)
            except SafetensorError as error:
                raise InputError(f"{self.path}: cannot write the checkpoint: {error}") from None
        self.saved = time.monotonic()
