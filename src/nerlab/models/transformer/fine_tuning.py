"""Fine-tuning a pretrained encoder, with checkpoints to go on from after an interruption."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from tqdm import tqdm

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Document
from nerlab.models.chain import numbered_tags
from nerlab.models.checkpoints import Checkpoint
from nerlab.models.partial_labels import allowed_tags
from nerlab.models.transformer.network import (
    DEVICE,
    Network,
    TransformerWeights,
    fast_arithmetic,
    has_bfloat16,
)
from nerlab.models.transformer.pretrained import open_pretrained, state_for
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


class Schedule(NamedTuple):
    """What is trained, and for how long. With `layers`, those above so many are dropped."""

    base: str
    epochs: int
    layers: int | None
    frozen_layers: int


def parameter_groups(network: Network, frozen_layers: int) -> list[dict[str, Any]]:
    """Give each weight its rate. The pieces' embeddings stay: most never occur in training."""
    network.encoder.get_input_embeddings().requires_grad_(False)
    config, groups = network.encoder.config, []
    for name, weight in network.named_parameters():
        layer = re.search(r"\.(\d+)\.", name)
        level = int(layer[1]) + 1 if layer else 0
        height = level / config.num_hidden_layers
        rate = TOP_RATE * 768 / config.hidden_size * LOWEST_SHARE ** (1 - height)
        if name.startswith("head"):
            rate = max(rate, HEAD_RATE)
        elif frozen_layers and level <= frozen_layers:
            weight.requires_grad_(False)
        if weight.requires_grad:
            groups.append(
                {"params": [weight], "top": rate, "weight_decay": 0.05 * (weight.ndim > 1)}
            )
    return groups


def fine_tune(
    corpora: list[list[Document]], schedule: Schedule, seed: int, stem: Path | None, progress: bool
) -> tuple[TransformerWeights, Path | None]:
    """Return the trained weights, and the checkpoint file, whose name begins with `stem`."""
    torch.manual_seed(seed)
    train = [document for corpus in corpora for document in corpus]
    tags = numbered_tags(train, "BIOES")[0]
    allowed = np.concatenate([allowed_tags(corpus, tags) for corpus in corpora])
    encoder, tokenizer = open_pretrained(schedule.base, transformers.AutoModel, schedule.layers)
    state = state_for(encoder, tokenizer, tags)
    network, marks = Network(encoder, len(tags)), state.marks
    pieces = cut_into_pieces(flatten(train), state.splitter, marks)
    plan = plan_batches(pieces, state.window, schedule.epochs, seed)
    groups = parameter_groups(network, schedule.frozen_layers)
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    trained = [group["params"][0] for group in groups]

    rates = [group["top"] for group in groups]
    checkpoint = Checkpoint(stem, (network.weights(), pieces, allowed, plan, rates), optimiser)
    done = checkpoint.restore()
    title = f"{'Resuming' if done else 'Fine-tuning'} on {DEVICE}{', bfloat16' * has_bfloat16()}"
    steps = tqdm(
        range(done, len(plan)), title, len(plan), initial=done, disable=not progress, mininterval=2
    )
    network.train()
    for step in steps:
        torch.manual_seed(seed + step)  # so that a resumed run drops out the same units
        ids, real, token = stack(plan[step], pieces, marks)
        with fast_arithmetic():
            answers = network(ids, real, token >= 0)
        wrong = torch.from_numpy(~allowed[token[token >= 0]]).to(DEVICE)
        loss = -answers.masked_fill(wrong, -torch.inf).logsumexp(1).sum() / max(len(wrong), 1)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0, foreach=True)
        share = (step + 0.5) / len(plan)
        for group in optimiser.param_groups:
            group["lr"] = group["top"] * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        optimiser.step()
        optimiser.zero_grad()
        steps.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        checkpoint.save_if_due()
    state.weights = network.weights()
    return state, checkpoint.path
