"""Training the student on a teacher's labels and true ones together.

The loss is a CRF's, whose transitions are just the rules of BIOES. Its gradient at each score is
the tag's marginal probability less the target's, so forward-backward runs in NumPy and hands that
difference to PyTorch. The gate learns beside it whether a token is in an entity.
"""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.grouping import groups_of
from nerlab.corpus.types import Array, Document
from nerlab.decoding.calibration import sigmoid
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.decoding.transitions import FORBIDDEN, legal_transitions, within_sentences
from nerlab.features.templates import Lexicon
from nerlab.models.checkpoints import Checkpoint
from nerlab.models.distilled.architecture import Architecture
from nerlab.models.distilled.context import Context
from nerlab.models.distilled.examples import Augmenter, Example, Shares, stretches
from nerlab.models.distilled.inputs import NO_ROW, columns_for, spelling_keys, word_inputs
from nerlab.models.distilled.layers import run_layers, word_states
from nerlab.models.distilled.torch_network import TorchNetwork
from nerlab.threads import one_blas_thread

MAX_SPELLINGS = 90_000
LIKELY_NAME = 0.05  # a token whose target gives entities more than this always passes the gate
LEAST_STEPS = 300  # a small corpus gets smaller batches


class TrainingConfig(NamedTuple):
    """How the student is trained."""

    epochs: int = 5
    batch_tokens: int = 2000
    example_tokens: int = 500
    rate: float = 0.004
    decay: float = 0.15
    row_dropout: float = 0.1
    word_dropout: float = 0.4
    gate_weight: float = 0.5  # of its loss
    shares: Shares = Shares()


def frequent_spellings(
    documents: list[Document], lexicon: Lexicon, architecture: Architecture, least: int = 3
) -> Array:
    """Return the sorted keys of the commonest spellings that occur at least `least` times."""
    text = flatten(documents)
    keys = spelling_keys(columns_for(text.words, lexicon["words"], architecture), architecture)
    distinct, number = np.unique(keys.ravel(), return_inverse=True)
    counts = np.bincount(number, np.tile(np.bincount(text.word), len(keys)))
    commonest = np.argsort(-counts, kind="stable")[:MAX_SPELLINGS]
    return np.asarray(np.sort(distinct[commonest[counts[commonest] >= least]]))


def add_gradients(
    network: TorchNetwork,
    lexicon: Lexicon,
    text: FlatText,
    batch: list[Example],
    config: TrainingConfig,
    noise: np.random.Generator,
) -> None:
    """Run the network on a batch's text, and send its errors back through it."""
    rows, lexicon_rows, facts = word_inputs(
        text.words, lexicon["words"], network.architecture, network.spellings
    )
    rows[noise.random(rows.shape, np.float32) < config.row_dropout] = NO_ROW
    rows[0, noise.random(rows.shape[1]) < config.word_dropout] = NO_ROW
    word = np.append(text.word, -1)
    tokens = network.take(word_states(network, rows, network.codes(lexicon_rows)), word)
    targets = np.concatenate([example.targets for example in batch], dtype=np.float32)
    outside, context = network.tags.index("O"), Context(text, lexicon, facts[word])
    is_name = 1 - targets[:, outside]
    found = run_layers(network, tokens, context, is_name > LIKELY_NAME)

    names, runs, transitions = context.names[:-1], context.runs, legal_transitions(network.tags)
    scores = within_sentences(network.to_numpy(found.name_scores)[:-1].copy(), network.tags, runs)
    targets = targets[names]
    # True labels leave the network a choice among the tags that they allow.
    are_flags = [example.targets.dtype == bool for example in batch]
    is_gold = np.repeat(are_flags, [len(example.targets) for example in batch])[names, None]
    allowed = scores + np.where(is_gold, FORBIDDEN * (1 - targets), 0)
    both = np.concatenate([scores, allowed]), transitions, np.append(runs, runs[1:] + len(names))
    expected, chosen = np.split(tag_probabilities(*both)[0], 2)
    targets = np.where(is_gold, chosen, targets)
    is_name[names] = 1 - targets[:, outside]
    gate_errors = sigmoid(network.to_numpy(found.token_scores)[:-1]) - is_name[:, None]
    errors = config.gate_weight * gate_errors, expected - targets
    torch.autograd.backward(
        [found.token_scores[:-1], found.name_scores[:-1]],
        [torch.from_numpy(error / config.batch_tokens).float() for error in errors],
    )


@one_blas_thread()
def train_student(
    network: TorchNetwork,
    lexicon: Lexicon,
    examples: list[Example],
    config: TrainingConfig,
    seed: int,
    stem: Path | None = None,
    progress: bool = False,
) -> None:
    """Train the network. It can resume from a file whose name begins with `stem`."""
    examples = [part for example in examples for part in stretches(example, config.example_tokens)]
    rng, sizes = random.Random(seed), [len(example.targets) for example in examples]
    order = [i for _ in range(config.epochs) for i in rng.sample(range(len(sizes)), len(sizes))]
    batch_tokens = min(config.batch_tokens, config.epochs * sum(sizes) // LEAST_STEPS)
    plan = list(groups_of(order, sizes.__getitem__, batch_tokens))
    vary = Augmenter([example.document for example in examples], config.shares)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), weight_decay=config.decay, fused=True
    )
    targets = np.concatenate([example.targets for example in examples], dtype=np.float16)
    checkpoint = Checkpoint(stem, (targets, network.spellings, config, seed), optimiser)
    del targets
    done, threads = checkpoint.restore(), torch.get_num_threads()
    torch.set_num_threads(1)  # the steps are too small to share
    steps = range(done, len(plan))
    for step in tqdm(
        steps, "Training", len(plan), initial=done, disable=not progress, mininterval=2
    ):
        torch.manual_seed(seed + step)  # so that a resumed run goes on as this one would
        batch, rng = [examples[index] for index in plan[step]], random.Random(f"{seed} {step}")
        text = flatten([part for example in batch for part in vary(example.document, rng)])
        add_gradients(network, lexicon, text, batch, config, np.random.default_rng([seed, step]))
        share = (step + 0.5) / len(plan)
        optimiser.param_groups[0]["lr"] = config.rate * min(share / 0.02, 1 - share)
        optimiser.step()
        optimiser.zero_grad()
        checkpoint.save_if_due()
    torch.set_num_threads(threads)
    if checkpoint.path:
        checkpoint.path.unlink(missing_ok=True)
