"""What each command calls. Imports wait until they are needed, so that `--help` is instant."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from nerlab.errors import DataUnavailable, InputError


def score_lines(scores: dict[str, Any]) -> str:
    """What `span_scores` returned, as a table in percent."""
    rows = [*scores["types"].items(), ("all types", scores)]
    width = max(len(name) for name, _ in rows)
    lines = [f"{'':{width}}  precision  recall      F1  entities"]
    for name, row in rows:
        precision, recall, f1 = (100 * row[score] for score in ("precision", "recall", "f1"))
        lines.append(f"{name:{width}}{precision:11.2f}{recall:8.2f}{f1:8.2f}{row['support']:10,}")
    return "\n".join(lines)


def tag(args: Namespace) -> None:
    from nerlab.tagging.filtering import tag_files
    from nerlab.tagging.tagger import load

    terminal = sys.stdout.isatty()
    form = args.format or ("text" if terminal else "jsonl")
    if form == "text" and terminal and not os.getenv("NO_COLOR"):
        form = "colour"
    tagger = load(args.model)
    workers = args.jobs or (1 if tagger.uses_all_cores and not args.scheduler else -1)
    for output in tag_files(tagger, args.files or ["-"], form, args.lines, workers):
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()


def train(args: Namespace) -> str:
    from nerlab.corpus.conll import read_conll, rows_to_documents
    from nerlab.corpus.conll_rows import conll_rows
    from nerlab.tagging import training
    from nerlab.tagging.model_file import check_model_target

    check_model_target(args.output)
    documents = rows_to_documents(conll_rows(args.file, training.most_tokens(args.model)))
    valid = args.valid and read_conll(args.valid)
    options = {name: v for name in ("base", "epochs") if (v := getattr(args, name)) is not None}
    if options and args.model != "transformer":
        raise InputError(f"--{next(iter(options))} is only for --model transformer")
    options |= {"seed": args.seed, "vectors": args.vectors, "checkpoint": args.output}
    tagger = training.train(documents, valid, args.model, progress=True, **options)
    tagger.save(args.output)
    scores = "Too few sentences for a validation score, or for calibrated confidences."
    if tagger.validation:
        part = "each quarter in turn" if args.model == "tweets" else "a held-out tenth"
        judge = "the model, which" if args.model == "transformer" else "a trial model that"
        where = args.valid or f"{part}, by {judge} did not see it"
        scores = f"Validation on {where}:\n{score_lines(tagger.validation)}"
    return f"{scores}\nWrote {args.output}."


def evaluate(args: Namespace) -> str:
    from nerlab.evaluation.counts import span_scores
    from nerlab.tagging.judging import gather_answers, write_report

    answers = gather_answers(args.gold, args.predicted, args.model, args.paired)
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

    return run_study(args.output, args.seeds, args.vectors)


def bundle(args: Namespace) -> str:
    from nerlab.distilling.bundling import build_bundled
    from nerlab.tagging.model_file import check_model_target

    check_model_target(args.output)
    tagger = build_bundled(args.seed, args.teacher)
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

    return f"Wrote {write_handin(args.notebook, args.student_id, args.colab_link, Path())}."


def stats(args: Namespace) -> str:
    from nerlab.corpus.conll import read_conll
    from nerlab.corpus.statistics import corpus_counts, entity_counts

    documents = read_conll(args.file)
    counts, types = corpus_counts(documents), entity_counts(documents)
    if args.json:
        return json.dumps(counts | {"types": types})
    rows = [*counts.items(), *((f"  {label}", count) for label, count in types.items())]
    return "\n".join(f"{name.replace('_', ' '):<18}{count:>10,}" for name, count in rows)


def gazetteer(args: Namespace) -> str:
    from joblib import effective_n_jobs

    from nerlab.files import check_writable, replacing
    from nerlab.gazetteer.harvest import harvest_phrases
    from nerlab.gazetteer.rules import sift_phrases

    check_writable(args.output)
    folder = args.folder.absolute() if args.scheduler else args.folder
    harvest = harvest_phrases(folder, effective_n_jobs(args.jobs or -1))
    names, _ = sift_phrases(harvest.phrases)
    with replacing(args.output) as draft:
        draft.write_bytes("".join(f"{name}\n" for name in names).encode())
    return f"Wrote {len(names):,} names from {harvest.pages:,} pages to {args.output}."
