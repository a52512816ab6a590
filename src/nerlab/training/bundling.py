"""The recipe for the bundled model. Each long step is kept, and not repeated."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import torch

from nerlab.corpus.flat import flatten, owners
from nerlab.corpus.formats.reading import read_conll
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Document
from nerlab.decoding.calibration import calibrate
from nerlab.decoding.spans import true_spans
from nerlab.errors import InputError
from nerlab.evaluation.comparing import answers, retyped, with_answers
from nerlab.evaluation.counts import known_names, span_scores
from nerlab.features.lexicon.building import build_lexicon
from nerlab.features.templates import Lexicon
from nerlab.gazetteer.building import build_gazetteer
from nerlab.inference.tagger import TextTagger, load
from nerlab.models.chain import first_tokens
from nerlab.models.crf.transfer import glove_table
from nerlab.models.distilled.architecture import ARCHITECTURE, CODE_SIZE, WIDTHS
from nerlab.models.distilled.examples import Example, gold_examples
from nerlab.models.distilled.model import Student
from nerlab.models.distilled.torch_network import LearntCodes, TorchNetwork
from nerlab.models.distilled.trainer import TrainingConfig, frequent_spellings, train_student
from nerlab.models.model_file import read_model, write_model
from nerlab.models.transformer.model import Transformer
from nerlab.models.tweets.tokens import segment_tweets
from nerlab.resources.conll_source import downloaded_splits
from nerlab.resources.domain_source import Splits, ewt, tweebank, worldwide
from nerlab.resources.vectors import Vectors, load_vectors
from nerlab.resources.wiki_source import find_pages
from nerlab.training.everyday_text import everyday_documents
from nerlab.training.link_boundaries import with_link_boundaries
from nerlab.training.teacher_labels import Labeller
from nerlab.training.training import count_tokens
from nerlab.training.unlabelled import Unlabelled, unlabelled_text
from nerlab.training.word_knowledge import word_knowledge

TEACHER: dict[str, Any] = {"epochs": 1, "frozen_layers": 3}
TEACHER_TOKENS = 220  # of each document: its opening brings the most new names for the time
OPTIONAL_TYPES = ["DATE", "MONEY"]
GOLD_REPEATS = {"CoNLL-2003": 5, "Worldwide": 1, "EWT": 1, "Tweebank": 4}  # in each epoch
EVERYDAY_DOCUMENTS = 7000
TRAINING = TrainingConfig(epochs=13)
OUTSIDE_BIAS = 0.5  # on the score of `O`: a doubtful entity costs more precision than it is worth


class Sources(NamedTuple):
    """All the public data. No test set is among it."""

    sets: dict[str, Splits]
    pages: Path
    vectors: Vectors
    unlabelled: Unlabelled


def labelled_sets(folder: Path) -> dict[str, Splits]:
    """Return the training and validation documents of each set, fetching them if need be."""
    conll = downloaded_splits(folder, "It is needed to rebuild.")
    return {
        "CoNLL-2003": Splits(read_conll(conll["train"]), read_conll(conll["valid"])),
        "Worldwide": worldwide(folder),
        "EWT": ewt(folder),
        "Tweebank": tweebank(folder),
    }


def public_sources(folder: Path) -> Sources:
    """Fetch what the download folder lacks, and read it all."""
    sets, pages = labelled_sets(folder), find_pages([], folder, joblib.cpu_count())
    return Sources(sets, pages, load_vectors(), unlabelled_text(folder, pages, sets["Tweebank"]))


def train_teacher(sets: dict[str, Splits], path: Path) -> None:
    """Fine-tune RoBERTa on all the sets, cut down so that two cores need under an hour."""
    teacher = Transformer(**TEACHER, progress=True, checkpoint=path)
    corpora = [splits.train for splits in (*sets.values(), sets["Tweebank"])]  # the few, twice
    teacher.fit_corpora([[first_tokens([d], TEACHER_TOKENS)[0] for d in c] for c in corpora])
    names = known_names([document for corpus in corpora for document in corpus])
    TextTagger(teacher, names, teacher.validate([])).save(path)


def names_only(documents: list[Document]) -> list[Document]:
    """Drop the entities of the optional types."""
    dropped = {label.lower(): "O" for label in OPTIONAL_TYPES}
    return with_answers(documents, retyped(answers(documents), dropped))


def kept_lexicon(sources: Sources, path: Path) -> Lexicon:
    """Return the lexicon, whose guesses at types are learnt from the news."""
    if not path.exists():
        print("Building the lexicon.", file=sys.stderr)
        news = names_only(sources.sets["CoNLL-2003"].train + sources.sets["Worldwide"].train)
        workers = min(joblib.cpu_count(), 2)
        names = build_gazetteer(sources.pages, workers)[0]
        write_model(build_lexicon(sources.pages, names, sources.vectors, news, 0, workers), path)
    return read_model(path)


def teacher_examples(labeller: Labeller, text: Unlabelled) -> list[Example]:
    """Let the teacher label every kind of text. Most tweets keep their hashtags whole."""
    wiki = zip(labeller.label([passage for passage, _ in text.wiki]), text.wiki, strict=True)
    return [
        *(with_link_boundaries(example, anchors, labeller.tags) for example, (_, anchors) in wiki),
        *labeller.label(text.news),
        *labeller.label(text.tweets, segment_tweets),
        *labeller.label(text.chat),
    ]


def calibrate_on(student: Student, corpora: list[list[Document]]) -> None:
    """Calibrate the confidence on corpora that count alike; each judges only its own types."""
    documents = [document for corpus in corpora for document in corpus]
    text, types = flatten(documents), list(map(entity_counts, corpora))
    decoding = student.decode(text)
    corpus = owners(list(map(count_tokens, corpora)))[decoding.start]
    judged = [label in types[own] for label, own in zip(decoding.label, corpus, strict=True)]
    weights = np.multiply(judged, len(corpus) / len(corpora) / np.bincount(corpus)[corpus])
    student.calibrations_["cased"] = calibrate(
        decoding, true_spans(documents), text.document[decoding.start], weights
    )


def build_bundled(sources: Sources, kept: Path, seed: int, own_teacher: Path | None) -> TextTagger:
    """Make the bundled model, and keep the teacher, its labels and the lexicon in a folder."""
    sets, teacher_file = sources.sets, own_teacher or kept / "teacher.model"
    if not (own_teacher or teacher_file.exists()):
        train_teacher(sets, teacher_file)
    teacher, gold = load(teacher_file), [d for splits in sets.values() for d in splits.train]
    types = sorted({entity.label for entities in answers(gold) for entity in entities})
    if type(teacher.model) is not Transformer or teacher.labels != types:
        raise InputError(f"{teacher_file}: not a transformer of ours for {', '.join(types)}")
    labeller = Labeller(teacher, kept, progress=True)
    examples, tags = teacher_examples(labeller, sources.unlabelled), labeller.tags
    lexicon, documents = kept_lexicon(sources, kept / "lexicon"), [e.document for e in examples]
    examples += gold_examples(everyday_documents(gold, EVERYDAY_DOCUMENTS), tags)
    for name, splits in sets.items():
        examples += GOLD_REPEATS[name] * gold_examples(splits.train, tags)

    torch.manual_seed(seed)
    codes = LearntCodes(word_knowledge(lexicon, sources.vectors, teacher.model.state_), CODE_SIZE)
    spellings = frequent_spellings(gold + documents, lexicon, ARCHITECTURE)
    network = TorchNetwork(ARCHITECTURE, tags, spellings, codes, WIDTHS)
    train_student(network, lexicon, examples, TRAINING, seed, kept / "student", progress=True)
    student = Student(resources=lexicon | {"glove": glove_table(sources.vectors)})
    student.state_ = network.export()
    student.state_.optional_labels = OPTIONAL_TYPES
    student.state_.biases["name_scores"][tags.index("O")] += OUTSIDE_BIAS
    calibrate_on(student, [names_only(splits.valid) for splits in sets.values()])
    tagger, valid = TextTagger(student, known_names(gold)), sets["CoNLL-2003"].valid
    tagger.validation = span_scores(valid, tagger.predict(valid))
    return tagger
