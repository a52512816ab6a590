"""The commands' arguments."""

from argparse import ArgumentParser
from pathlib import Path

from nerlab.cli import commands
from nerlab.models.registry import TRAINABLE_KINDS

MODEL_HELP = "a nerlab model, or a Hugging Face name or folder; default: the bundled model"


def seed(text: str) -> int:
    """Read a seed from the command line."""
    if not 0 <= int(text) < 2**30:
        raise ValueError
    return int(text)


def jobs(text: str) -> int:
    """Read a number of processes from the command line."""
    if not 1 <= int(text) <= 1024:
        raise ValueError
    return int(text)


def names_list(text: str) -> list[str]:
    """Read names between commas from the command line."""
    names = [name.strip(" []'\"") for name in text.split(",")]
    if not all(names):
        raise ValueError
    return names


def renamings(text: str) -> list[tuple[str, str]]:
    """Read OLD=NEW pairs between commas from the command line."""
    pairs = [(old.strip(), new.strip()) for old, new in (n.split("=") for n in names_list(text))]
    if not all(map(all, pairs)):
        raise ValueError
    return pairs


def build_parser() -> ArgumentParser:
    """Describe every command and its arguments."""
    parser = ArgumentParser(prog="nerlab", description="Named entity recognition for English.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(command=getattr(commands, name))
        return subparser

    tag = command("tag", "find the entities in raw text")
    tag.add_argument("files", nargs="*", metavar="FILE", help="or folder; default: standard input")
    tag.add_argument("--model", type=Path, help=MODEL_HELP)
    tag.add_argument(
        "--format",
        choices=["jsonl", "csv", "conll", "html", "text"],
        help="default: text in a terminal, else jsonl",
    )

    train = command("train", "fit a model to labelled data, with any types")
    train.add_argument("file", type=Path)
    train.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    train.add_argument(
        "--model", choices=TRAINABLE_KINDS, default="crf", help="the kind; default: crf"
    )
    train.add_argument("--valid", type=Path, help="default: try on a held-out tenth first")
    train.add_argument("--seed", type=seed, default=0)
    train.add_argument(
        "--base",
        help="for the transformer: a hub name or a folder; default: FacebookAI/roberta-base",
    )
    train.add_argument("--epochs", type=int, help="for the transformer; default: 4")

    distil = command("distil", "make a fast model from a slow one and unlabelled text")
    distil.add_argument(
        "teacher", type=Path, help="a nerlab model, or a Hugging Face name or folder"
    )
    distil.add_argument("files", nargs="+", metavar="TEXT", help="a file or folder")
    distil.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    distil.add_argument(
        "--labelled",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="labelled data to learn from as well; may be repeated",
    )
    distil.add_argument("--seed", type=seed, default=0)
    for with_text in (tag, distil):
        unit = with_text.add_mutually_exclusive_group()
        unit.add_argument(
            "--lines", action="store_true", help="take each line as a text of its own"
        )
        unit.add_argument(
            "--column", metavar="NAME", help="read this column of a CSV or JSONL file"
        )
        with_text.add_argument(
            "--types",
            type=names_list,
            action="extend",
            metavar="PER,DATE",
            help="give just these; the bundled model also has DATE, MONEY, EMAIL and URL",
        )

    evaluate = command("evaluate", "score a model, or a file of answers, against labelled data")
    evaluate.add_argument("gold", type=Path)
    source = evaluate.add_mutually_exclusive_group()
    source.add_argument("predicted", nargs="?", type=Path, help="the same tokens, with other tags")
    source.add_argument("--model", type=Path, help=MODEL_HELP)
    source.add_argument("--paired", action="store_true", help="gold and answers are in one file")
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")
    evaluate.add_argument("--report", type=Path, metavar="HTML", help="write an error analysis")
    evaluate.add_argument("--train", type=Path, help="for the report: which names count as seen")
    evaluate.add_argument("--corrected", type=Path, help="for the report: mended gold labels")
    evaluate.add_argument(
        "--types",
        type=names_list,
        action="extend",
        default=[],
        metavar="PER,LOC",
        help="score only these",
    )
    evaluate.add_argument(
        "--map",
        type=renamings,
        action="extend",
        default=[],
        metavar="OLD=NEW,...",
        help="rename the gold file's types",
    )
    for with_model in (tag, train, distil, evaluate):
        with_model.add_argument(
            "--names",
            type=Path,
            metavar="FILE",
            help="names that overrule the model, a line each: phrase, tab, type; O forbids",
        )

    convert = command("convert", "write labelled data as CoNLL, or as JSON lines with spans")
    convert.add_argument("file", type=Path)
    convert.add_argument(
        "-o", "--output", type=Path, required=True, help="NAME.conll or NAME.jsonl"
    )

    experiment = command("experiment", "run window classifiers as YAML files describe them")
    experiment.add_argument("configs", nargs="+", type=Path, metavar="CONFIG.yaml")
    experiment.add_argument("-o", "--output", type=Path, help="a folder for the table and plot")

    tweets = command("tweets", "run the study of the tweet pipeline, and write its tables")
    tweets.add_argument(
        "-o", "--output", type=Path, default="docs/tweets.md", help="default: docs/tweets.md"
    )
    tweets.add_argument(
        "--seeds", type=int, choices=range(1, 11), default=2, metavar="1..10", help="default: 2"
    )
    for with_vectors in (train, tweets):
        with_vectors.add_argument(
            "--vectors",
            help="for window and tweet models: a gensim.downloader name or file; default: GloVe",
        )

    run = command("run", "execute the notebook as it stands, then export it")
    data = run.add_mutually_exclusive_group()
    data.add_argument("--sample", action="store_true", help="use the sample; write to build/sample")
    data.add_argument("--or-sample", action="store_true", help="use it only if a download fails")

    submit = command("submit", "write the zip to hand in")
    submit.add_argument("notebook", nargs="?", type=Path, default="Project2_Notebook.ipynb")
    submit.add_argument("--student-id", required=True, help="five digits")
    submit.add_argument("--colab-link", help="default: the link in colab_link.txt")

    weave = command("weave", "build the notebook from notebook/ and src/")
    weave.add_argument("--check", action="store_true", help="exit 1 if it or its outputs are stale")

    stats = command("stats", "count what a file of labelled data holds")
    stats.add_argument("file", type=Path)
    stats.add_argument("--json", action="store_true", help="print one JSON object")
    for reader in (train, distil, evaluate, convert, stats):
        reader.add_argument(
            "--columns",
            type=names_list,
            default=[],
            metavar="WORD,TAG[,SENTENCE]",
            help="by number from 1, heading or JSON key; default: told from the file",
        )
        reader.add_argument(
            "--tag-names",
            type=names_list,
            default=[],
            metavar="O,B-PER,...",
            help="what the numeric tags 0, 1, ... mean",
        )

    gazetteer = command("gazetteer", "list the names in Wikipedia pages")
    gazetteer.add_argument("folder", type=Path, help="a folder, zip or file of pages")
    gazetteer.add_argument("-o", "--output", type=Path, required=True, help="one name a line")

    bundle = command("bundle", "rebuild the bundled model from the public data")
    bundle.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    bundle.add_argument("--seed", type=seed, default=0)
    bundle.add_argument(
        "--teacher", type=Path, metavar="MODEL", help="a transformer; default: train one"
    )

    parser.set_defaults(scheduler=None)
    for bulk in (tag, experiment, gazetteer):
        where = bulk.add_mutually_exclusive_group()
        where.add_argument("--jobs", type=jobs, metavar="N", help="processes; default: every core")
        where.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    return parser
