"""Training the student on the teacher's labels and the true ones together.

The loss is a CRF's, whose transitions are just the rules of BIOES. Its gradient at each score is
the tag's marginal probability less the target's, so forward-backward runs in NumPy and hands that
difference to PyTorch. A target is one-hot for a true label, and the teacher's marginals otherwise.
"""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from nerlab.corpus.flat import flatten
from nerlab.corpus.grouping import groups_of
from nerlab.corpus.types import Array, Document
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.decoding.transitions import legal_transitions, within_sentences
from nerlab.features.casing import lower_cased
from nerlab.features.keys import find_rows, text_keys
from nerlab.features.templates import Lexicon, TokenFeatures
from nerlab.models.augmentation import common_words, name_pools, with_swaps, with_typos
from nerlab.models.chain import numbered_tags
from nerlab.models.distilled.inputs import NUMBERED_ROWS, USED_AFFIXES, read_inputs, spelling_keys
from nerlab.models.distilled.layers import CODE_SIZE, NARROW, layer_shapes, tag_scores
from nerlab.models.distilled.model import DistillationConfig, Example, StudentWeights, pack_codes
from nerlab.resources.vectors import Vectors
from nerlab.threads import one_blas_thread

ENCODER_WIDTH = 192
TABLE_STEPS = 100  # a weight of 1 in the table is stored as this whole number


class TorchNetwork(torch.nn.Module):  # type: ignore[misc]
    """PyTorch implementation of the layers, used for training.

    An encoder squeezes each GloVe vector into a few numbers. Only those are shipped, as the vectors
    themselves would take four times the whole model's size.
    """

    def __init__(self, spellings: int, vector_size: int, tags: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.table = torch.nn.Parameter(torch.zeros(NUMBERED_ROWS + spellings, NARROW))
        self.table.data[:NUMBERED_ROWS].normal_(0, 0.05)
        self.encoder = torch.nn.Sequential(
            torch.nn.Linear(vector_size, ENCODER_WIDTH),
            torch.nn.ReLU(),
            torch.nn.Linear(ENCODER_WIDTH, CODE_SIZE),
            torch.nn.Tanh(),
        )
        layers = {name: torch.nn.Linear(*shape) for name, shape in layer_shapes(tags).items()}
        self.layers = torch.nn.ModuleDict(layers)

    def codes(self, vectors: Array) -> Any:
        """Encode word vectors, with noise as large as the rounding that they will get."""
        exact = self.encoder(torch.from_numpy(vectors))
        return exact + (torch.rand_like(exact) - 0.5) / 7.5

    def embedding_sum(self, rows: Array, totals: Any) -> Any:
        listed = rows >= 0
        starts = np.append(0, listed.sum(axis=1).cumsum()[:-1])
        numbers, starts = torch.from_numpy(rows[listed]), torch.from_numpy(starts)
        return totals + functional.embedding_bag(numbers, self.table, starts, mode="sum")

    def take(self, states: Any, items: Array) -> Any:
        return states.index_select(0, torch.from_numpy(items.ravel()).long())

    def layer(self, name: str, states: Any, positions: Array) -> Any:
        kept = (torch.rand_like(states) >= self.dropout) / (1 - self.dropout)
        return self.layers[name](
            self.take(states * kept, positions).view(len(positions), -1)
        ).relu()

    def linear(self, name: str, states: Any) -> Any:
        return self.layers[name](states)

    def export(
        self, tags: list[str], transitions: Array, spellings: Array, vectors: Array
    ) -> StudentWeights:
        """Quantise the table to bytes. All states grow by one factor, which the scores undo."""
        weights, biases = {}, {}
        for name, layer in self.layers.items():
            is_score = name.endswith("scores")
            factor = 1 / TABLE_STEPS if is_score else TABLE_STEPS if name == "code" else 1
            weights[name] = (layer.weight.detach().T * factor).contiguous().numpy()
            biases[name] = (layer.bias.detach() * (1 if is_score else TABLE_STEPS)).numpy()
        with torch.no_grad():
            table = (self.table * TABLE_STEPS).round().clamp(-127, 127).to(torch.int8).numpy()
            codes = pack_codes(self.encoder(torch.from_numpy(vectors)).numpy())
        return StudentWeights(tags, transitions, spellings, table, codes, weights, biases)


def gold_example(document: Document, tags: list[str]) -> Example:
    """Turn a labelled document into an example with one-hot targets."""
    own, numbers = numbered_tags([document], "BIOES")
    return Example(
        document, np.eye(len(tags), dtype=np.float32)[list(map(tags.index, own))][numbers]
    )


def frequent_spellings(documents: list[Document], lexicon: Lexicon, least: int) -> Array:
    """Return the sorted keys of the spellings that occur at least `least` times."""
    text = flatten(documents)
    keys = spelling_keys(TokenFeatures(text, lexicon))
    distinct, number = np.unique(keys.ravel(), return_inverse=True)
    counts = np.bincount(number, np.repeat(np.bincount(text.word), keys.shape[1]))
    return np.asarray(distinct[counts >= least])


def lexicon_vectors(lexicon: Lexicon, vectors: Vectors) -> Array:
    """Return a vector for each of the lexicon's words, and zeros for the rest."""
    keys = lexicon["words"]["keys"]
    table = np.zeros((len(keys) + 1, vectors.table.shape[1]), np.float32)
    table[find_rows(keys, text_keys(vectors.words))] = vectors.table
    table[-1] = 0
    return table


def varied(
    examples: list[Example], config: DistillationConfig, rng: random.Random
) -> Iterator[Example]:
    """Augment the examples. Every change keeps the tokens in place, so the targets still fit."""
    documents = [example.document for example in examples[: len(examples) // config.epochs]]
    common, pools = common_words(documents), name_pools(documents)
    for document, targets in examples:
        if rng.random() < config.swapped:
            document = with_swaps(document, pools, rng)
        if rng.random() < config.with_typos:
            document = with_typos(document, common, rng)
        if rng.random() < config.lowered:
            [document] = lower_cased([document])
        yield Example(document, targets)


@one_blas_thread()
def train_student(
    gold: list[Document],
    labelled: list[Example],
    tags: list[str],
    lexicon: Lexicon,
    vectors: Vectors,
    config: DistillationConfig,
    seed: int,
) -> StudentWeights:
    """Train the network on the gold documents and the teacher's examples, and export it."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the steps are too small to share
    rng, noise = random.Random(seed), np.random.default_rng(seed)
    examples = labelled + config.gold_repeats * [gold_example(document, tags) for document in gold]
    documents = gold + [example.document for example in labelled]
    spellings = frequent_spellings(documents, lexicon, config.min_count)
    table, transitions = lexicon_vectors(lexicon, vectors), legal_transitions(tags)
    network = TorchNetwork(len(spellings), table.shape[1], len(tags), config.dropout)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), weight_decay=config.decay, fused=True
    )

    stream = [x for _ in range(config.epochs) for x in rng.sample(examples, len(examples))]
    progress = tqdm(varied(stream, config, rng), "Training", len(stream), mininterval=10)
    done = 0
    for batch in groups_of(progress, lambda example: len(example.targets), config.batch_tokens):
        share, done = (done + len(batch) / 2) / len(stream), done + len(batch)
        optimiser.param_groups[0]["lr"] = config.rate * min(share / 0.02, 1 - share)
        stories = [
            story
            for document, _ in batch
            for story in (
                [[s] for s in document] if rng.random() < config.scattered else [document]
            )
        ]
        features = TokenFeatures(flatten(stories), lexicon, USED_AFFIXES)
        inputs, bounds = read_inputs(features, spellings), features.text.bounds
        for rows in (inputs.word_rows, inputs.token_rows):
            rows[noise.random(rows.shape, np.float32) < config.row_dropout] = -1
        inputs.word_rows[noise.random(len(inputs.word_rows)) < config.word_dropout, 0] = -1
        listed = np.append(find_rows(lexicon["words"]["keys"], features.words["lower"]), -1)
        scores = tag_scores(inputs, network.codes(table[listed]), network)
        bounded = within_sentences(scores.detach().numpy().copy(), tags, bounds)
        errors = tag_probabilities(bounded, transitions, bounds)[0]
        errors -= np.concatenate([example.targets for example in batch])
        scores.backward(torch.from_numpy(errors / config.batch_tokens).float())
        optimiser.step()
        optimiser.zero_grad()
    return network.export(tags, transitions, spellings, table)
