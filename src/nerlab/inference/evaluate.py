"""What `nerlab evaluate` scores: a model's answers, or those in a file."""

from pathlib import Path
from typing import NamedTuple

from nerlab.corpus.conll import read_conll, rows_to_documents
from nerlab.corpus.conll_rows import conll_rows
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Array, Document, Prediction
from nerlab.errors import InputError
from nerlab.evaluation.comparing import Rows, aligned_documents, answers, paired_gold, respelt
from nerlab.evaluation.counts import known_names
from nerlab.inference.tagger import load
from nerlab.outputs import OutputKind


class Answers(NamedTuple):
    """The gold documents, and what a system found in them."""

    gold: Path
    rows: Rows
    documents: list[Document]
    system: str
    found: Prediction
    known_names: Array | None = None


def gather_answers(gold: Path, predicted: Path | None, model: Path | None, paired: bool) -> Answers:
    """Take answers from the second file, a named model, the last column or the bundled model."""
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
        found, known = tagger.predict(documents), tagger.known_names
    return Answers(gold, rows, documents, system, respelt(found, documents), known)


def write_report(
    given: Answers, path: Path | None, train: Path | None, mended: Path | None
) -> None:
    """Write the error analysis as one page. It replaces only an earlier report."""
    from nerlab.evaluation.report import REPORT_START, report_page

    if not path:
        raise InputError("--train and --corrected only add to a report; pass --report as well")
    report_file = OutputKind("a report", REPORT_START.encode())
    report_file.check(path)
    known = known_names(read_conll(train)) if train else given.known_names
    corrected = (
        aligned_documents(given.gold, given.rows, given.documents, mended) if mended else None
    )
    title = f"{given.system}, against {given.gold}"
    page = report_page(title, given.documents, given.found, known, corrected)
    report_file.write(path, page.encode(errors="replace"))
