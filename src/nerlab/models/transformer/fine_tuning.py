"""Fine-tuning a pretrained encoder, with checkpoints to go on from after an interruption."""

import re
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Document
from nerlab.errors import InputError
from nerlab.files import replacing
from nerlab.models.chain import numbered_tags
from nerlab.models.transformer.network import (
    DEVICE,
    Network,
    TransformerWeights,
    fast_arithmetic,
    fetch_base,
    has_bfloat16,
)
from nerlab.models.transformer.windows import (
    Pieces,
    Window,
    cut_into_pieces,
    slide,
    stack,
    window_batches,
)

BATCH_PIECES = 1024
LEAST_STEPS = 60  # in an epoch; a small corpus gets smaller batches
LEAST_WINDOW = 64
TOP_RATE = 1e-4  # for the top layer of a 768-wide encoder; narrower ones take more
LOWEST_SHARE = 0.3  # of that rate for the lowest layer, which has least to unlearn
HEAD_RATE = 1e-3
WARM_UP = 0.08  # share of the steps
CHECKPOINT_SECONDS = 180.0


def save_checkpoint(path: Path, trained: list[Any], optimiser: Any) -> None:
    """Save the weights that change, and the optimiser's memory of each."""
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


def plan_batches(pieces: Pieces, size: int, epochs: int, seed: int) -> list[list[Window]]:
    """Return every step's windows. Each epoch cuts a document at other places."""
    rng, plan = np.random.default_rng(seed), []
    batch_pieces = min(BATCH_PIECES, len(pieces.ids) // LEAST_STEPS)
    size = min(size, max(batch_pieces, LEAST_WINDOW))
    for _ in range(epochs):
        windows = [
            window
            for start, end in pairwise(pieces.bounds.tolist())
            for window in slide(start, end, int(rng.integers(size // 2, size + 1)), size // 40)
        ]
        batches = window_batches(windows, batch_pieces)
        plan += [batches[index] for index in rng.permutation(len(batches))]
    return plan


def parameter_groups(network: Network) -> list[dict[str, Any]]:
    """Give each weight its rate. The pieces' embeddings stay: most never occur in training."""
    network.encoder.get_input_embeddings().requires_grad_(False)
    config, groups = network.encoder.config, []
    for name, weight in network.named_parameters():
        layer = re.search(r"\.(\d+)\.", name)
        height = (int(layer[1]) + 1) / config.num_hidden_layers if layer else 0.0
        rate = TOP_RATE * 768 / config.hidden_size * LOWEST_SHARE ** (1 - height)
        rate = max(rate, HEAD_RATE) if name.startswith("head") else rate
        if weight.requires_grad:
            groups.append(
                {"params": [weight], "top": rate, "weight_decay": 0.05 * (weight.ndim > 1)}
            )
    return groups


def fine_tune(
    train: list[Document], base: str, epochs: int, seed: int, stem: Path | None, progress: bool
) -> tuple[TransformerWeights, Path | None]:
    """Return the trained weights, and the checkpoint file, whose name begins with `stem`."""
    torch.manual_seed(seed)
    tags, truth = numbered_tags(train, "BIOES")
    encoder, state = fetch_base(base, tags)
    network, marks = Network(encoder, len(tags)), state.marks
    pieces = cut_into_pieces(flatten(train), state.splitter, marks)
    plan = plan_batches(pieces, state.window, epochs, seed)
    groups = parameter_groups(network)
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    trained = [group["params"][0] for group in groups]

    rates = [group["top"] for group in groups]
    # Named after all that decides the run, so that no other run's state is ever taken up.
    run = joblib.hash((network.weights(), pieces, truth, plan, rates))
    checkpoint = stem and stem.with_name(f"{stem.name}.{run[:12]}.checkpoint")
    resumed = checkpoint and checkpoint.exists()
    done = restore_checkpoint(checkpoint, trained, optimiser) if checkpoint and resumed else 0
    title = f"{'Resuming' if resumed else 'Fine-tuning'} on {DEVICE}{', bfloat16' * has_bfloat16()}"
    steps = tqdm(
        range(done, len(plan)), title, len(plan), initial=done, disable=not progress, mininterval=2
    )
    saved = time.monotonic()
    network.train()
    for step in steps:
        torch.manual_seed(seed + step)  # so that a resumed run drops out the same units
        ids, real, token = stack(plan[step], pieces, marks)
        with fast_arithmetic():
            answers = network(ids, real, token >= 0)
        wanted = torch.from_numpy(truth[token[token >= 0]]).long().to(DEVICE)
        loss = torch.nn.functional.nll_loss(answers, wanted, reduction="sum") / max(len(wanted), 1)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0, foreach=True)
        share = (step + 0.5) / len(plan)
        for group in optimiser.param_groups:
            group["lr"] = group["top"] * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        optimiser.step()
        optimiser.zero_grad()
        steps.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        if checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            save_checkpoint(checkpoint, trained, optimiser)
            saved = time.monotonic()
    state.weights = network.weights()
    return state, checkpoint
