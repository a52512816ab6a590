"""What `nerlab evaluate` scores: a model's answers, or those in a file."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nerlab.corpus.formats.alignment import with_shared_tokens
from nerlab.corpus.formats.base import Corpus, InputWarning, Request
from nerlab.corpus.formats.reading import read_last_labels, read_with_answers
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Array, Document, Prediction
from nerlab.errors import InputError
from nerlab.evaluation.comparing import answers, check_same_tokens, respelt, retyped, with_answers
from nerlab.evaluation.counts import known_names
from nerlab.inference.tagger import load
from nerlab.outputs import OutputKind


class TypeChoice(NamedTuple):
    """New names for the gold file's types, and the types to score: all, if none is named."""

    renamed: Mapping[str, str]
    kept: Sequence[str]

    def only_kept(self, found: Prediction) -> Prediction:
        """Drop the entities of the types that are not to be scored."""
        kept = {label.lower() for label in self.kept}
        return [[e for e in es if e.label.lower() in kept] for es in found] if kept else found

    def gold_documents(self, corpus: Corpus) -> list[Document]:
        """Return a gold file's documents, with its types renamed and then chosen."""
        if not (self.renamed or self.kept):
            return corpus.documents
        renamed = {old.lower(): new for old, new in self.renamed.items()}
        found = self.only_kept(retyped(answers(corpus.documents), renamed))
        documents = with_answers(corpus.documents, found)
        return with_answers(documents, respelt(found, documents))


class Answers(NamedTuple):
    """The gold file and its documents, and what a system found in them."""

    gold: Request
    corpus: Corpus
    types: TypeChoice
    documents: list[Document]
    system: str
    found: Prediction
    known_names: Array | None = None


def missing_from(labels: Collection[str], others: Collection[str]) -> str:
    """List the labels that are not among the others, whatever their letter case."""
    known = {label.lower() for label in others}
    return ", ".join(sorted(label for label in labels if label.lower() not in known))


def check_types(given: Answers, labels: Collection[str]) -> None:
    """Refuse a type that is asked for in vain, and warn if the two sides' types differ."""
    path, own = given.gold.path, entity_counts(given.corpus.documents)
    if unknown := missing_from(given.types.renamed, own):
        raise InputError(f"--map: {path} has no {unknown}, but {', '.join(own)}")
    true = entity_counts(given.documents)
    if unknown := missing_from(given.types.kept, [*true, *labels]):
        raise InputError(f"--types: neither side has {unknown}; {path} has {', '.join(own)}")
    found = {entity.label for entities in given.found for entity in entities}
    sides = {str(path): missing_from(true, labels), "the answers": missing_from(found, true)}
    if differences := [f"{types} only in {side}" for side, types in sides.items() if types]:
        advice = "rename the gold file's with --map OLD=NEW, or choose some with --types"
        message = f"the types differ, which lowers the scores: {'; '.join(differences)}; {advice}"
        warnings.warn(message, InputWarning, stacklevel=2)


def gather_answers(
    gold: Request,
    types: TypeChoice,
    predicted: Path | None,
    model: Path | None,
    names: Path | None,
    paired: bool,
) -> Answers:
    """Take answers from the second file, a named model, the last column or the bundled model."""
    (corpus, other), system, known = read_with_answers(gold, paired), "The last column", None
    if names and (predicted or paired):
        raise InputError("--names is for a model, and not for a file of answers")
    if predicted:
        corpus, other = with_shared_tokens(corpus, read_last_labels(gold._replace(path=predicted)))
        check_same_tokens((corpus, other), (gold.path, predicted))
        system = str(predicted)
    documents = types.gold_documents(corpus)
    if other and not (model or names):
        found, labels = answers(other.documents), list(entity_counts(other.documents))
        if not (labels or paired or predicted):
            raise InputError(
                f"{gold.path}: the last column has no entities; if those are a system's answers, "
                "pass --paired, or else name the words and the tags with --columns"
            )
    else:
        tagger, system = load(model, names), str(model or "The bundled model")
        offered = {label.lower() for label in tagger.available_types}
        if wanted := [label for label in types.kept if label.lower() in offered]:
            tagger = tagger.with_types(wanted)
        true, labels = entity_counts(documents), tagger.labels
        if true and missing_from(true, labels) == ", ".join(true):
            raise InputError(
                f"{system} finds {', '.join(labels)}, but {gold.path} has {', '.join(true)}; "
                "rename those with --map OLD=NEW, or train a model on them with `nerlab train`"
            )
        found, known = (
            tagger.predict(documents),
            tagger.known_names if len(tagger.known_names) else None,
        )
    found = respelt(types.only_kept(found), documents)
    given = Answers(gold, corpus, types, documents, system, found, known)
    check_types(given, labels)
    return given


def write_report(
    given: Answers, path: Path | None, train: Path | None, mended: Path | None
) -> None:
    """Write the error analysis as one page. It replaces only an earlier report."""
    from nerlab.evaluation.report import REPORT_START, report_page

    if not path:
        raise InputError("--train and --corrected only add to a report; pass --report as well")
    report_file = OutputKind("a report", REPORT_START.encode())
    report_file.check(path)
    known, corrected = given.known_names, None
    if train:
        known = known_names(read_last_labels(given.gold._replace(path=train)).documents)
    if mended:
        corpus = read_last_labels(given.gold._replace(path=mended))
        check_same_tokens((given.corpus, corpus), (given.gold.path, mended))
        corrected = given.types.gold_documents(corpus)
    title = f"{given.system}, against {given.gold.path}"
    page = report_page(title, given.documents, given.found, known, corrected)
    report_file.write(path, page.encode(errors="replace"))
