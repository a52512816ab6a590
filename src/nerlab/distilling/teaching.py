"""Training the student on the teacher's labels and the true ones together."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Array, Document
from nerlab.distilling.labelling import Lesson
from nerlab.distilling.learner import Learner
from nerlab.distilling.swapping import name_pools, with_swaps
from nerlab.features.keys import find_rows, text_keys
from nerlab.features.templates import Evidence, Lexicon
from nerlab.models.bioes import legal_transitions, within_sentences
from nerlab.models.chain import numbered_tags
from nerlab.models.marginals import tag_probabilities
from nerlab.resources.vectors import Vectors
from nerlab.student.inputs import USED_AFFIXES, read_inputs, spelling_keys
from nerlab.student.layers import tag_scores
from nerlab.tagging.augmenting import common_words, with_strays
from nerlab.tagging.casing import lower_cased
from nerlab.tagging.tagger import batches


class Recipe(NamedTuple):
    epochs: int = 5
    gold_repeats: int = 4  # in each epoch; the labelled text is read once
    batch_tokens: int = 2000
    rate: float = 0.004
    decay: float = 0.05
    dropout: float = 0.05
    row_dropout: float = 0.1
    word_dropout: float = 0.2
    least_sightings: int = 3  # of a spelling, for a row of its own
    # The shares of documents that are varied, anew in each epoch:
    lowered: float = 0.15
    disguised: float = 0.2
    swapped: float = 0.1
    scattered: float = 0.2  # read a sentence at a time, as users often give them


def gold_lesson(document: Document, tags: list[str]) -> Lesson:
    own, numbers = numbered_tags([document], "BIOES")
    return Lesson(
        document, np.eye(len(tags), dtype=np.float32)[list(map(tags.index, own))][numbers]
    )


def frequent_spellings(documents: list[Document], lexicon: Lexicon, least: int) -> Array:
    text = flatten(documents)
    keys = spelling_keys(Evidence(text, lexicon))
    distinct, number = np.unique(keys.ravel(), return_inverse=True)
    sightings = np.bincount(number, np.repeat(np.bincount(text.word), keys.shape[1]))
    return np.asarray(distinct[sightings >= least])


def lexicon_vectors(lexicon: Lexicon, vectors: Vectors) -> Array:
    """A vector for each of the lexicon's words, and zeros for the rest."""
    keys = lexicon["words"]["keys"]
    table = np.zeros((len(keys) + 1, vectors.table.shape[1]), np.float32)
    table[find_rows(keys, text_keys(vectors.words))] = vectors.table
    table[-1] = 0
    return table


def varied(lessons: list[Lesson], recipe: Recipe, rng: random.Random) -> Iterator[Lesson]:
    """Every change keeps the tokens in place, so the targets still fit."""
    documents = [lesson.document for lesson in lessons[: len(lessons) // recipe.epochs]]
    common, pools = common_words(documents), name_pools(documents)
    for document, targets in lessons:
        if rng.random() < recipe.swapped:
            document = with_swaps(document, pools, rng)
        if rng.random() < recipe.disguised:
            document = with_strays(document, common, rng)
        if rng.random() < recipe.lowered:
            [document] = lower_cased([document])
        yield Lesson(document, targets)


def train_student(
    gold: list[Document],
    labelled: list[Lesson],
    tags: list[str],
    lexicon: Lexicon,
    vectors: Vectors,
    recipe: Recipe,
    seed: int,
) -> dict[str, Any]:
    """What `Student` needs. The loss is a CRF's, whose transitions are the rules of BIOES."""
    torch.manual_seed(seed)
    rng, noise = random.Random(seed), np.random.default_rng(seed)
    lessons = labelled + recipe.gold_repeats * [gold_lesson(document, tags) for document in gold]
    documents = gold + [lesson.document for lesson in labelled]
    spellings = frequent_spellings(documents, lexicon, recipe.least_sightings)
    table, transitions = lexicon_vectors(lexicon, vectors), legal_transitions(tags)
    learner = Learner(len(spellings), table.shape[1], len(tags), recipe.dropout)
    optimiser = torch.optim.AdamW(
        learner.parameters(), betas=(0.9, 0.99), weight_decay=recipe.decay, fused=True
    )

    course = [x for _ in range(recipe.epochs) for x in rng.sample(lessons, len(lessons))]
    progress = tqdm(varied(course, recipe, rng), "Training", len(course), mininterval=10)
    done = 0
    for batch in batches(progress, lambda lesson: len(lesson.targets), recipe.batch_tokens):
        share, done = (done + len(batch) / 2) / len(course), done + len(batch)
        optimiser.param_groups[0]["lr"] = recipe.rate * min(share / 0.02, 1 - share)
        stories = [
            story
            for document, _ in batch
            for story in (
                [[s] for s in document] if rng.random() < recipe.scattered else [document]
            )
        ]
        evidence = Evidence(flatten(stories), lexicon, USED_AFFIXES)
        inputs, bounds = read_inputs(evidence, spellings), evidence.text.bounds
        for rows in (inputs.word_rows, inputs.token_rows):
            rows[noise.random(rows.shape, np.float32) < recipe.row_dropout] = -1
        inputs.word_rows[noise.random(len(inputs.word_rows)) < recipe.word_dropout, 0] = -1
        listed = np.append(find_rows(lexicon["words"]["keys"], evidence.words["lower"]), -1)
        scores = tag_scores(inputs, learner.codes(table[listed]), learner)
        bounded = within_sentences(scores.detach().numpy().copy(), tags, bounds)
        errors = tag_probabilities(bounded, transitions, bounds)[0]
        errors -= np.concatenate([lesson.targets for lesson in batch])
        scores.backward(torch.from_numpy(errors / recipe.batch_tokens).float())
        optimiser.step()
        optimiser.zero_grad()
    chain = {"tags": tags, "transitions": transitions, "spellings": spellings}
    return chain | learner.frozen(table)
