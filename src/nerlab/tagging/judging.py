"""What `nerlab evaluate` scores: a model's answers, or those in a file."""

from pathlib import Path
from typing import NamedTuple

from nerlab.corpus.conll import read_conll, rows_to_documents
from nerlab.corpus.conll_rows import conll_rows
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Array, Document, Prediction
from nerlab.errors import InputError
from nerlab.evaluation.comparing import Rows, aligned_documents, answers, paired_gold, respelt
from nerlab.evaluation.novelty import known_names
from nerlab.files import replacing
from nerlab.tagging.tagger import load


class Answers(NamedTuple):
    gold: Path
    rows: Rows
    documents: list[Document]
    system: str
    found: Prediction
    known_names: Array | None = None


def gather_answers(gold: Path, predicted: Path | None, model: Path | None, paired: bool) -> Answers:
    """From the second file, else a named model, else the last column, else the bundled model."""
    rows = conll_rows(gold)
    truth = paired_gold(gold, rows, paired)
    documents, known = rows_to_documents(truth or rows), None
    if predicted:
        system, found = str(predicted), answers(aligned_documents(gold, rows, documents, predicted))
    elif truth and not model:
        system, found = "The last column", answers(rows_to_documents(rows))
    else:
        tagger, system = load(model), str(model or "The bundled model")
        types = entity_counts(documents)
        if types and not {*map(str.lower, types)} & {*map(str.lower, tagger.labels)}:
            raise InputError(
                f"{system} finds {', '.join(tagger.labels)}, but {gold} has {', '.join(types)}; "
                "train a model on those with `nerlab train`, and pass it as --model"
            )
        found, known = tagger.predict(documents), tagger.content["known_names"]
    return Answers(gold, rows, documents, system, respelt(found, documents), known)


def write_report(
    given: Answers, path: Path | None, train: Path | None, mended: Path | None
) -> None:
    """The error analysis as one page. It replaces only an earlier report."""
    from nerlab.evaluation.report import REPORT_START, report_page

    if not path:
        raise InputError("--train and --corrected only add to a report; pass --report as well")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if file.read(len(REPORT_START)) != REPORT_START.encode():
                raise InputError(f"{path} exists and is not a report, so it stays")
    known = known_names(read_conll(train)) if train else given.known_names
    corrected = (
        aligned_documents(given.gold, given.rows, given.documents, mended) if mended else None
    )
    title = f"{given.system}, against {given.gold}"
    page = report_page(title, given.documents, given.found, known, corrected)
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))
