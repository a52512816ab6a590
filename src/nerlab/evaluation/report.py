"""The error analysis as a page that needs no network."""

import html

from nerlab.corpus.types import Array, Document, Prediction, sentences_of
from nerlab.evaluation.analysis import MISTAKE_KINDS, entity_events, error_analysis, token_accuracy
from nerlab.evaluation.marking import highlighted
from nerlab.evaluation.mistakes import excerpt
from nerlab.evaluation.tables import table_html

REACH = 8  # words shown on each side of a mistake
REPORT_START = '<!DOCTYPE html>\n<html lang="en"><head><meta name="generator" content="nerlab">\n'
STYLE = """
body { font-family: system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.4em; overflow-wrap: anywhere; }
.results { margin: 2em 0; overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3em .9em; text-align: left; border-bottom: 1px solid #ddd; vertical-align: top; }
mark { color: #111; background: #cdefd3; }
td:last-child mark { background: #ffd3d0; }
@media (max-width: 40em) { th, td { padding: .3em .4em; font-size: .85em; } }
"""


def examples_html(documents: list[Document], found: Prediction, count: int) -> str:
    """Draw up to `count` mistakes of each kind, and show every entity around each on both sides."""
    sentences, events, rows = sentences_of(documents), entity_events(documents, found), []
    for kind in MISTAKE_KINDS:
        chosen = events[events.kind == kind].sample(frac=1, random_state=0).head(count)
        for index, entity in zip(chosen["sentence"], chosen["entity"], strict=True):
            sentence = sentences[index]
            window = excerpt(entity, [*sentence.entities, *found[index]], REACH)
            sides = (
                highlighted(sentence.words, side) for side in (sentence.entities, found[index])
            )
            true, said = (" ".join(words[window]) for words in sides)
            what = f"{kind}: <i>{html.escape(sentence.text(entity))}</i>"
            rows.append(f"<tr><td>{what}</td><td>{true}</td><td>{said}</td></tr>")
    head = "<thead><tr><th>mistake</th><th>truth</th><th>answer</th></tr></thead>"
    table = f'<table class="dataframe">{head}<tbody>{"".join(rows)}</tbody></table>'
    return f'<div class="results"><p><b>Mistakes, drawn at random</b></p>{table}</div>'


def report_page(
    title: str,
    documents: list[Document],
    found: Prediction,
    known: Array | None,
    mended: list[Document] | None,
) -> str:
    """Return a page with all the tables, and then examples."""
    tables = error_analysis(documents, found, known, mended)
    overall, inside = (token_accuracy(documents, found, flag) for flag in (True, False))
    notes = (
        "Scores are percentages of whole entities. A true entity has the <i>wrong type</i> if its "
        "span was found, a <i>wrong boundary</i> if only an overlapping one was, and is otherwise "
        "<i>missed</i>; an answer that overlaps no true entity is <i>spurious</i>. "
        f"Token accuracy is {overall:.2%}, but {inside:.2%} without the tokens tagged O."
        + (" Pass --train to compare seen with unseen names." if known is None else "")
    )
    return (
        f'{REPORT_START}<meta charset="utf-8"><title>Error analysis</title><style>{STYLE}</style>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"</head>\n<body><h1>{html.escape(title)}</h1>\n<p>{notes}</p>\n"
        + "\n".join(table_html(table, caption) for caption, table in tables.items())
        + f"\n{examples_html(documents, found, 10)}\n</body></html>\n"
    )
