"""Training any kind of model on a user's data, into a tagger that can be saved."""

from dataclasses import fields
from typing import Any

from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Document, sentences_of
from nerlab.errors import InputError
from nerlab.evaluation.comparing import answers, respelt, with_answers
from nerlab.evaluation.counts import known_names
from nerlab.inference.tagger import TextTagger
from nerlab.models.base import Model
from nerlab.models.registry import TRAINABLE_KINDS, model_class

MAX_LABELS = 100  # time grows with their square


def option_names(kind: str) -> set[str]:
    """Return the names of the options that a kind of model takes."""
    if kind not in TRAINABLE_KINDS:
        raise InputError(f"{kind!r} is no kind of model; choose from {', '.join(TRAINABLE_KINDS)}")
    return {option.name for option in fields(model_class(kind)) if option.init}


def count_tokens(documents: list[Document]) -> int:
    """Return the number of tokens."""
    return sum(len(sentence.words) for sentence in sentences_of(documents))


def hold_out(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Split off one tenth: of the documents if there are many, else of the sentences."""
    if len(documents) >= 20:
        return [d for index, d in enumerate(documents) if index % 10 != 9], documents[9::10]
    sentences = sentences_of(documents)
    kept = len(sentences) - len(sentences) // 10
    return [sentences[:kept]], [sentences[kept:]] if sentences[kept:] else []


def check_size(documents: list[Document], limit: int) -> None:
    """Refuse training data that has no entities, or too many types or tokens."""
    labels = entity_counts(documents)
    if not labels:
        raise InputError("the training data has no entities: every tag is O")
    if len(labels) > MAX_LABELS:
        raise InputError(f"the training data has {len(labels)} types; the limit is {MAX_LABELS}")
    if count_tokens(documents) > limit:
        raise InputError(f"the training data is over the limit of {limit:,} tokens")


def matching_valid(valid: list[Document], documents: list[Document]) -> list[Document]:
    """Spell the validation set's types as in training; others would spoil the calibration."""
    valid = with_answers(valid, respelt(answers(valid), documents))
    if not entity_counts(valid).keys() & (types := entity_counts(documents)):
        raise InputError(f"the validation data has no entity of the types {', '.join(types)}")
    return valid


def without_empty_sentences(documents: list[Document]) -> list[Document]:
    """Leave out the sentences, and then the documents, that have no token."""
    return [kept for document in documents if (kept := [s for s in document if s.words])]


def fit_tagger(model: Model, documents: list[Document], valid: list[Document]) -> TextTagger:
    """Fit and calibrate a model. Without `valid`, part of the documents stands in for it."""
    part, held = (documents, valid) if valid or model.cross_validates else hold_out(documents)
    model.note(f"Training on {count_tokens(part):,} tokens.")
    model.fit(part, held)
    validation = model.validate(held)
    if held and not valid and model.refits:
        model.note(f"Training on all {count_tokens(documents):,} tokens.")
        model.fit(part := documents, [])
    return TextTagger(model, known_names(part), validation)


def train(
    documents: list[Document],
    valid: list[Document] | None = None,
    kind: str = "crf",
    **options: Any,
) -> TextTagger:
    """Learn whatever types the documents have. `valid` sets only confidence and thresholds.

    Every kind takes the options `seed` and `progress`, and some have their own.
    """
    if unknown := sorted(options.keys() - option_names(kind)):
        raise InputError(f"the option {unknown[0]!r} does not apply to the {kind} model")
    model, documents = model_class(kind)(**options), without_empty_sentences(documents)
    check_size(documents, model.max_training_tokens)
    held = matching_valid(without_empty_sentences(valid), documents) if valid else []
    return fit_tagger(model, documents, held)
