"""Making a fast model from a slow one and unlabelled text."""

import tempfile
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import cast

import numpy as np

from nerlab.corpus.lines import passages
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Document
from nerlab.decoding.transitions import bioes_tags
from nerlab.errors import InputError
from nerlab.evaluation.comparing import answers, retyped, with_answers
from nerlab.evaluation.counts import known_names, span_scores
from nerlab.inference.tagger import TextTagger, text_or_empty
from nerlab.models.distilled.examples import Example, gold_examples
from nerlab.models.distilled.model import Student
from nerlab.models.model_file import bundled_model
from nerlab.training.teacher_labels import Labeller
from nerlab.training.training import MAX_LABELS, check_size, without_empty_sentences

PASSAGE_CHARACTERS = 1500
MAX_CHARACTERS = 30_000_000  # with up to ten types; the targets' memory grows with the types
HELD_OUT_CHARACTERS = 200_000  # at most, and at most a tenth of the text
GOLD_REPEATS = 3  # in each epoch; the teacher's examples are read once
FINE_TUNING_RATE = 0.003


def distinct_passages(texts: Iterable[str | None], types: int) -> list[str]:
    """Cut the texts into passages, and keep one of each, so that none held out is also learnt."""
    limit, size, found = MAX_CHARACTERS * 10 // max(types, 10), 0, dict[str, None]()
    for text in map(text_or_empty, texts):
        if (size := size + len(text)) > limit:
            raise InputError(f"the text is over the limit of {limit:,} characters; give a part")
        found |= {part: None for _, part in passages(text, PASSAGE_CHARACTERS) if part.strip()}
    if not found:
        raise InputError("there is no text for the teacher to label")
    return list(found)


def fine_tuned(examples: list[Example], tags: list[str], seed: int, labeller: Labeller) -> Student:
    """Train a student that starts as the bundled network, which needs far less text."""
    from nerlab.models.distilled import torch_network, trainer  # only this step needs PyTorch

    bundled = cast(Student, bundled_model())
    known, lexicon = bundled.state_, bundled.resources
    spellings = trainer.frequent_spellings(
        [e.document for e in examples], lexicon, known.architecture
    )
    network = torch_network.TorchNetwork.like(
        known, tags, np.union1d(spellings, known.spellings), seed
    )
    config = trainer.TrainingConfig(rate=FINE_TUNING_RATE)
    stem = labeller.folder / "student"
    trainer.train_student(network, lexicon, examples, config, seed, stem, labeller.progress)
    student = Student(resources=lexicon)
    student.state_ = network.export()
    return student


def in_one_spelling(corpora: Sequence[list[Document]], labels: list[str]) -> list[list[Document]]:
    """Spell each type as the teacher does, or else as the first corpus with it does."""
    types = [*labels, *(label for corpus in corpora for label in entity_counts(corpus))]
    spelling = {label.lower(): label for label in reversed(types)}
    kept = map(without_empty_sentences, corpora)
    return [with_answers(corpus, retyped(answers(corpus), spelling)) for corpus in kept]


def learn_from(
    labeller: Labeller, texts: list[str], corpora: list[list[Document]], seed: int
) -> TextTagger:
    """Train a student on the teacher's labels for the texts, and on the corpora."""
    teacher_types = labeller.teacher.labels
    types = [*dict.fromkeys([*teacher_types, *(t for c in corpora for t in entity_counts(c))])]
    if len(types) > MAX_LABELS:
        raise InputError(f"there are {len(types)} types; the limit is {MAX_LABELS}")
    examples, tags = labeller.label(texts), bioes_tags(types)
    if not entity_counts([example.document for example in examples]):
        labeller.remove_files()
        raise InputError("the teacher finds no entity in the text, so there is nothing to learn")
    step = max(10, sum(map(len, texts)) // HELD_OUT_CHARACTERS)
    held = [example.document for example in examples[step - 1 :: step]]
    del examples[step - 1 :: step]
    documents = [example.document for example in examples]
    if types != teacher_types:  # the teacher's `O` says nothing of the types that it lacks
        examples = gold_examples(documents, tags)
    for corpus in corpora:
        examples += GOLD_REPEATS * gold_examples(corpus, tags)
        documents += corpus

    student = fine_tuned(examples, tags, seed, labeller)
    agreement = student.validate(held)
    if held and types != teacher_types:  # the teacher cannot judge the other types
        found = [[e for e in es if e.label in teacher_types] for es in student.predict(held)]
        agreement = span_scores(held, found)
    return TextTagger(student, known_names(documents), agreement)


def distil(
    teacher: TextTagger,
    texts: Iterable[str | None],
    labelled: Sequence[list[Document]] = (),
    seed: int = 0,
    progress: bool = False,
    work_folder: str | Path | None = None,
) -> TextTagger:
    """Return a fast tagger that has learnt from a teacher's labels, and from `labelled` corpora.

    Its `validation` is its agreement with the teacher on held-out text. An interrupted run goes on
    from what it left in `work_folder`.
    """
    import_module("torch")  # so that its lack shows before the labelling, and not after it
    if isinstance(texts, str):
        raise TypeError("distil takes many texts; put one in a list")
    corpora = in_one_spelling(labelled, teacher.labels)
    for corpus in corpora:
        check_size(corpus, Student.max_training_tokens)
    chosen = distinct_passages(texts, len(teacher.labels))
    with tempfile.TemporaryDirectory() as scratch:
        labeller = Labeller(teacher, Path(work_folder or scratch).expanduser(), progress)
        tagger = learn_from(labeller, chosen, corpora, seed)
        labeller.remove_files()
    return tagger
