"""What each command calls. Imports wait until they are needed, so that `--help` is instant."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerlab.errors import DataUnavailable, InputError

if TYPE_CHECKING:
    from nerlab.corpus.formats.base import Request


def score_lines(scores: dict[str, Any]) -> str:
    """Return what `span_scores` returned, as a table in percent."""
    rows = [*scores["types"].items(), ("all types", scores)]
    width = max(len(name) for name, _ in rows)
    lines = [f"{'':{width}}  precision  recall      F1  entities"]
    for name, row in rows:
        precision, recall, f1 = (100 * row[score] for score in ("precision", "recall", "f1"))
        lines.append(f"{name:{width}}{precision:11.2f}{recall:8.2f}{f1:8.2f}{row['support']:10,}")
    return "\n".join(lines)


def write_out(output: bytes) -> None:
    """Write all of it to standard output, which takes only a part at a time if it is unbuffered."""
    rest = memoryview(output)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) or 0 :]
    sys.stdout.buffer.flush()


def labelled_file(path: Path, args: Namespace) -> "Request":
    """Return a file of labelled data, with what the options say of its columns and tags."""
    from nerlab.corpus.formats.base import Request

    return Request(path, args.columns, args.tag_names)


def tag(args: Namespace) -> None:
    from nerlab.inference.inputs import TagOptions
    from nerlab.inference.tag_files import tag_files
    from nerlab.inference.tagger import load

    terminal, tagger = sys.stdout.isatty(), load(args.model, args.names, args.types)
    options = TagOptions(
        args.format or ("text" if terminal else "jsonl"),
        by_line=args.lines or tagger.model.by_line,
        column=args.column,
        in_terminal=terminal,
        coloured=terminal and not os.getenv("NO_COLOR"),
    )
    workers = args.jobs or (1 if tagger.model.uses_all_cores and not args.scheduler else -1)
    faults: list[Exception] = []
    for output in tag_files(tagger, args.files or ["-"], options, workers, faults):
        write_out(output)
    if faults:
        raise ExceptionGroup("inputs that could not be read", faults)


def convert(args: Namespace) -> str:
    from nerlab.corpus.formats.reading import read_corpus
    from nerlab.corpus.formats.writing import writer_for
    from nerlab.corpus.statistics import corpus_counts
    from nerlab.outputs import OutputKind

    converted_file, lines_of = OutputKind("a converted file"), writer_for(args.output)
    converted_file.check(args.output, [args.file])
    corpus = read_corpus(labelled_file(args.file, args))
    converted_file.write(args.output, "".join(lines_of(corpus)).encode(errors="replace"))
    counts = corpus_counts(corpus.documents)
    size = f"{counts['sentences']:,} sentences with {counts['entities']:,} entities"
    return f"Wrote {size} to {args.output}."


def train(args: Namespace) -> str:
    from nerlab.corpus.formats.reading import read_corpus
    from nerlab.inference.user_names import read_names
    from nerlab.models.model_file import MODEL_FILE
    from nerlab.models.registry import model_class
    from nerlab.training import training

    MODEL_FILE.check(args.output)
    limit, known = model_class(args.model).max_training_tokens, training.option_names(args.model)
    given = {name: getattr(args, name) for name in ("seed", "base", "epochs", "vectors")}
    options = {name: value for name, value in given.items() if value is not None}
    if unknown := sorted(options.keys() - known):
        raise InputError(f"--{unknown[0]} does not apply to --model {args.model}")
    if "checkpoint" in known:
        options["checkpoint"] = args.output
    names = read_names(args.names) if args.names else {}
    documents = read_corpus(labelled_file(args.file, args), limit).documents
    valid = args.valid and read_corpus(labelled_file(args.valid, args)).documents
    tagger = training.train(documents, valid, args.model, progress=True, **options)
    tagger.with_names(names).save(args.output)
    scores = "Too few sentences for a validation score, or for calibrated confidences."
    if tagger.validation:
        part = "each quarter in turn" if tagger.model.cross_validates else "a held-out tenth"
        judge = "a trial model that" if tagger.model.refits else "the model, which"
        where = args.valid or f"{part}, by {judge} did not see it"
        scores = f"Validation on {where}:\n{score_lines(tagger.validation)}"
    return f"{scores}\nWrote {args.output}."


def distil(args: Namespace) -> str:
    from nerlab.corpus.formats.reading import read_corpus
    from nerlab.inference.inputs import read_texts
    from nerlab.inference.tagger import load
    from nerlab.models.model_file import MODEL_FILE
    from nerlab.training import distilling

    MODEL_FILE.check(args.output, [args.teacher])
    labelled = [read_corpus(labelled_file(path, args)).documents for path in args.labelled]
    teacher = load(args.teacher, args.names, args.types)
    texts = read_texts(args.files, args.lines or teacher.model.by_line, args.column)
    work_folder = args.output.with_name(f"{args.output.name}.work")
    tagger = distilling.distil(teacher, texts, labelled, args.seed, True, work_folder)
    tagger.save(args.output)
    scores = "Too little text to hold some out, for a score and for calibrated confidences."
    if tagger.validation:
        scores = f"Agreement with the teacher on held-out text:\n{score_lines(tagger.validation)}"
    return f"{scores}\nWrote {args.output}."


def evaluate(args: Namespace) -> str:
    from nerlab.evaluation.counts import span_scores
    from nerlab.inference.evaluate import TypeChoice, gather_answers, write_report

    gold, types = labelled_file(args.gold, args), TypeChoice(dict(args.map), args.types)
    answers = gather_answers(gold, types, args.predicted, args.model, args.names, args.paired)
    if args.report or args.train or args.corrected:
        write_report(answers, args.report, args.train, args.corrected)
    scores = span_scores(answers.documents, answers.found)
    if args.json:
        return json.dumps(scores | {"system": answers.system})
    return f"{answers.system}, against {args.gold}:\n{score_lines(scores)}"


def experiment(args: Namespace) -> str:
    from nerlab.experiments.sweep import run_sweeps

    return run_sweeps(args.configs, args.output, args.jobs or -1)


def tweets(args: Namespace) -> str:
    from nerlab.experiments.tweet_study import run_study
    from nerlab.resources.vectors import DEFAULT_VECTORS

    return run_study(args.output, args.seeds, args.vectors or DEFAULT_VECTORS)


def bundle(args: Namespace) -> str:
    from nerlab.models.model_file import MODEL_FILE
    from nerlab.resources.folder import download_folder
    from nerlab.training.bundling import build_bundled, public_sources

    MODEL_FILE.check(args.output, [args.teacher])
    folder = download_folder()
    tagger = build_bundled(public_sources(folder), folder / "bundle", args.seed, args.teacher)
    tagger.save(args.output)
    return f"Validation:\n{score_lines(tagger.validation or {})}\nWrote {args.output}."


def weave(args: Namespace) -> str:
    from nerlab.submission.project import check_project, weave_project

    return (check_project if args.check else weave_project)(Path())


def run(args: Namespace) -> str:
    from nerlab.submission.run import run_project

    try:
        path = run_project(Path(), args.sample)
    except DataUnavailable as error:
        if not args.or_sample:
            raise
        print(f"The real data cannot be had: {error}\nRunning on the sample.", file=sys.stderr)
        path = run_project(Path(), sample=True)
    return f"Wrote {path} and {path.parent / 'exports'}/."


def submit(args: Namespace) -> str:
    from nerlab.submission.handin import write_handin

    path, contradicted = write_handin(args.notebook, args.student_id, args.colab_link, Path())
    warning = (
        ["Your run contradicts these claims of My Report; revise them:"] if contradicted else []
    )
    return "\n".join([*warning, *(f"- {claim}" for claim in contradicted), f"Wrote {path}."])


def stats(args: Namespace) -> str:
    from nerlab.corpus.formats.reading import read_corpus
    from nerlab.corpus.statistics import corpus_counts, entity_counts

    documents = read_corpus(labelled_file(args.file, args)).documents
    counts, types = corpus_counts(documents), entity_counts(documents)
    if args.json:
        return json.dumps(counts | {"types": types})
    rows = [*counts.items(), *((f"  {label}", count) for label, count in types.items())]
    return "\n".join(f"{name.replace('_', ' '):<18}{count:>10,}" for name, count in rows)


def gazetteer(args: Namespace) -> str:
    from nerlab.gazetteer.building import build_gazetteer
    from nerlab.outputs import OutputKind

    names_file = OutputKind("a gazetteer")
    names_file.check(args.output, [args.folder])
    folder = args.folder.absolute() if args.scheduler else args.folder
    names, pages = build_gazetteer(folder, args.jobs or -1)
    names_file.write(args.output, "".join(f"{name}\n" for name in names).encode())
    return f"Wrote {len(names):,} names from {pages:,} pages to {args.output}."
