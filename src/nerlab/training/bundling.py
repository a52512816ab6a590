"""Rebuilding the bundled model from the public data. Each long step is kept, and not repeated."""

import sys
from pathlib import Path

from joblib import cpu_count

from nerlab.corpus.formats.reading import read_conll
from nerlab.corpus.types import Document
from nerlab.errors import InputError
from nerlab.evaluation.counts import known_names
from nerlab.features.lexicon.building import build_lexicon
from nerlab.gazetteer.building import build_gazetteer
from nerlab.inference.tagger import TextTagger, load
from nerlab.models.augmentation import with_titles
from nerlab.models.distilled.model import Student
from nerlab.models.transformer.model import Transformer
from nerlab.resources.conll_source import downloaded_splits
from nerlab.resources.folder import download_folder
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.vectors import load_vectors
from nerlab.resources.wiki_source import find_pages
from nerlab.training.teacher_labels import label
from nerlab.training.training import fit_tagger, train
from nerlab.training.unlabelled import unlabelled_passages

PASSAGES = 12_000
REUTERS = "corpora/reuters.zip"


def open_teacher(path: Path, gold: list[Document]) -> Transformer:
    """Load a transformer, which must have learnt from the same training set."""
    tagger = load(path)
    if not isinstance(tagger.model, Transformer) or {*tagger.known_names} != {*known_names(gold)}:
        raise InputError(f"{path}: not a transformer that was trained on CoNLL-2003's train.txt")
    return tagger.model


def build_bundled(seed: int, own_teacher: Path | None) -> TextTagger:
    """Make the bundled model. True labels come from the training set; validation calibrates it."""
    folder, workers = download_folder(), min(cpu_count(), 2)
    splits = downloaded_splits(folder, "It is needed to rebuild.")
    gold, valid = read_conll(splits["train"]), read_conll(splits["valid"])
    pages, vectors, kept = find_pages([], folder, workers), load_vectors(), folder / "bundle"
    find_nltk_data(REUTERS, folder)
    teacher_file = own_teacher or kept / "teacher.model"
    if not (own_teacher or teacher_file.exists()):
        train(gold, valid, "transformer", progress=True, checkpoint=teacher_file).save(teacher_file)
    teacher = open_teacher(teacher_file, gold)
    passages = unlabelled_passages(pages, folder / "nltk_data" / REUTERS)[:PASSAGES]
    examples = label(passages, teacher, kept)

    print("Building the lexicon.", file=sys.stderr)
    lexicon = build_lexicon(pages, build_gazetteer(pages, workers)[0], vectors, gold, 0, workers)
    student = Student(
        seed=seed, resources=lexicon, teacher_examples=examples, teacher_tags=teacher.state_.tags
    )
    return fit_tagger(student, with_titles(gold, seed), valid)
