"""Rebuilding the bundled model from the public data. Each long step is kept, and not repeated."""

from pathlib import Path

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from nerlab.corpus.conll import read_conll
from nerlab.corpus.types import Document
from nerlab.distilling.labelling import label
from nerlab.distilling.teaching import Recipe, train_student
from nerlab.distilling.unlabelled import unlabelled_passages
from nerlab.errors import InputError
from nerlab.evaluation.counts import span_scores
from nerlab.evaluation.novelty import known_names
from nerlab.gazetteer.harvest import harvest_phrases
from nerlab.gazetteer.rules import sift_phrases
from nerlab.lexicon.building import build_lexicon
from nerlab.models.calibration import calibrate, decode
from nerlab.models.chain import ChainTagger
from nerlab.resources.conll_source import downloaded_split
from nerlab.resources.folder import download_folder
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.vectors import find_vectors, read_vectors
from nerlab.resources.wiki_source import downloaded_pages
from nerlab.student.model import Student
from nerlab.tagging.augmenting import with_titles
from nerlab.tagging.casing import lower_cased
from nerlab.tagging.kinds import open_model
from nerlab.tagging.model_file import read_model
from nerlab.tagging.tagger import TextTagger
from nerlab.tagging.training import note, train

PASSAGES = 12_000
REUTERS = "corpora/reuters.zip"
REMEDY = "It is needed to rebuild."


def open_teacher(path: Path, gold: list[Document]) -> ChainTagger:
    content = read_model(path.expanduser())
    if content.get("kind") != "transformer" or {*content["known_names"]} != {*known_names(gold)}:
        raise InputError(f"{path}: not a transformer that was trained on CoNLL-2003's train.txt")
    return open_model("transformer", {}, content["models"]["cased"])


def build_bundled(seed: int, own_teacher: Path | None) -> TextTagger:
    """True labels come from the training set alone; validation calibrates the confidence."""
    folder, workers = download_folder(), min(cpu_count(), 2)
    gold, valid = (read_conll(downloaded_split(s, folder, REMEDY).path) for s in ("train", "valid"))
    pages = downloaded_pages(folder, REMEDY, workers).path
    vectors = read_vectors(find_vectors("glove-wiki-gigaword-50", folder).path)
    reuters = Path(find_nltk_data(folder, REMEDY, {"reuters": REUTERS}), REUTERS)
    kept = folder / "bundle"
    teacher_file = own_teacher or kept / "teacher.model"
    if not (own_teacher or teacher_file.exists()):
        train(gold, valid, "transformer", progress=True, checkpoint=teacher_file).save(teacher_file)
    teacher = open_teacher(teacher_file, gold)
    labelled = label(unlabelled_passages(pages, reuters)[:PASSAGES], teacher, kept)

    note("Building the lexicon.", progress=True)
    names, _ = sift_phrases(harvest_phrases(pages, workers).phrases)
    lexicon = build_lexicon(pages, names, vectors, gold, 0, workers)
    tags, titled = teacher.learned["tags"], with_titles(gold, seed)
    with threadpool_limits(1):  # the steps are too small to share; threads only slow them
        learned = train_student(titled, labelled, tags, lexicon, vectors, Recipe(), seed)
    return calibrated(Student(lexicon, learned=learned), gold, valid)


def calibrated(student: Student, gold: list[Document], valid: list[Document]) -> TextTagger:
    """One network reads text with and without capitals, but is less sure of the second."""
    models = {
        name: student.learned | {"calibration": calibrate(decode(student, documents), documents)}
        for name, documents in (("cased", valid), ("caseless", lower_cased(valid)))
    }
    content = {"kind": "student", "resources": student.lexicon, "models": models}
    tagger = TextTagger(content | {"known_names": known_names(gold)})
    tagger.validation = span_scores(valid, tagger.predict(valid))
    return tagger
