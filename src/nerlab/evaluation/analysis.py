"""The error analysis: tables that say where any tagger's entities go wrong."""

from collections import Counter
from typing import Any

import pandas as pd

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Array, Document, Prediction, sentences_of
from nerlab.evaluation.counts import f1_score, novelty_scores, span_scores
from nerlab.evaluation.mistakes import outcome, overlap
from nerlab.evaluation.significance import paired_bootstrap

MISTAKE_KINDS = ("wrong type", "wrong boundary", "missed", "spurious")
SCORE_COLUMNS = ["precision", "recall", "f1", "support"]


MATCHES = {
    "exact span and type": lambda true, found: true == found,
    "exact span, any type": lambda true, found: true[:2] == found[:2],
    "overlap, same type": lambda true, found: overlap(true, found) and true.label == found.label,
    "overlap, any type": overlap,
}


def match_table(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """Return the scores under more and more lenient ideas of a match."""
    pairs, rows = list(zip(sentences_of(documents), found, strict=True)), []
    for name, match in MATCHES.items():
        right = [any(match(t, f) for t in s.entities) for s, answer in pairs for f in answer]
        caught = [any(match(t, f) for f in answer) for s, answer in pairs for t in s.entities]
        precision, recall = (sum(flags) / max(len(flags), 1) for flags in (right, caught))
        rows.append((name, precision, recall, f1_score(precision, recall)))
    return pd.DataFrame(rows, columns=["match", "precision", "recall", "f1"])


def entity_events(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """Make a row for each true entity, and for each predicted one that touches no true one."""
    rows = []
    for index, (sentence, answer) in enumerate(zip(sentences_of(documents), found, strict=True)):
        rows += [(index, entity, outcome(entity, answer)) for entity in sentence.entities]
        rows += [
            (index, e, "spurious") for e in answer if outcome(e, sentence.entities) == "missed"
        ]
    return pd.DataFrame(rows, columns=["sentence", "entity", "kind"])


def confusion_table(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """Count what became of each true type, and the spurious answers, as the kinds of mistake do."""
    counts = Counter[tuple[str, str]]()
    for sentence, answer in zip(sentences_of(documents), found, strict=True):
        said = {entity[:2]: entity.label for entity in answer}
        counts.update((e.label, said.get(e[:2]) or outcome(e, answer)) for e in sentence.entities)
        counts.update(
            ("spurious", e.label) for e in answer if outcome(e, sentence.entities) == "missed"
        )
    labels = sorted({label for pair in counts for label in pair} - {*MISTAKE_KINDS})
    columns = [*labels, "wrong boundary", "missed"]
    rows = [[true, *(counts[true, said] for said in columns)] for true in labels]
    rows.append(["spurious", *(counts["spurious", said] for said in labels), "-", "-"])
    return pd.DataFrame(rows, columns=["true \\ answer", *columns], dtype=object)


def largest_confusions(documents: list[Document], found: Prediction) -> list[dict[str, Any]]:
    """List the five commonest pairs of a true type and another one given to the same span."""
    pairs = Counter(
        (true.label, said.label)
        for sentence, answer in zip(sentences_of(documents), found, strict=True)
        for true in sentence.entities
        for said in answer
        if true[:2] == said[:2] and true.label != said.label
    )
    return [
        {
            "true": true,
            "answer": said,
            "entities": count,
            "share_of_wrong_types": count / pairs.total(),
        }
        for (true, said), count in pairs.most_common(5)
    ]


def f1_interval(documents: list[Document], found: Prediction) -> dict[str, float]:
    """Return a model's F1 with its 95% interval: its gain over a model that finds nothing."""
    over_nothing = paired_bootstrap(documents, [[] for _ in found], found, seed=0)
    names = {"f1": "gain", "f1_from": "low", "f1_to": "high"}
    return {name: over_nothing[key] for name, key in names.items()}


def token_accuracy(documents: list[Document], found: Prediction, with_outside: bool) -> float:
    """Return the share of right BIO tags, among all tokens or those in a true entity."""
    tags = [
        pair
        for sentence, answer in zip(sentences_of(documents), found, strict=True)
        for pair in zip(
            *(entities_to_tags(e, len(sentence.words)) for e in (sentence.entities, answer)),
            strict=True,
        )
        if with_outside or pair[0] != "O"
    ]
    return sum(true == said for true, said in tags) / max(len(tags), 1)


def error_analysis(
    documents: list[Document], found: Prediction, known: Array | None, mended: list[Document] | None
) -> dict[str, pd.DataFrame]:
    """Return every table by caption. `known` has training's names, `mended` better labels."""
    scores, kinds = span_scores(documents, found), entity_events(documents, found).kind
    by_type = scores["types"] | {"micro mean": scores, "macro mean": scores | scores["macro"]}
    labellings = {"as given": documents} | ({"corrected": mended} if mended else {})
    novelty = {} if known is None else novelty_scores(documents, found, known)
    tables: dict[str, Any] = {
        "Scores by type; the micro mean counts entities alike, the macro mean types": [
            {"type": name} | {c: row[c] for c in SCORE_COLUMNS} for name, row in by_type.items()
        ],
        "F1 with its 95% bootstrap interval": [
            {"labels": name} | f1_interval(truth, found) for name, truth in labellings.items()
        ],
        "Exact against partial matches": match_table(documents, found),
        "Kinds of mistake": [{kind: int((kinds == kind).sum()) for kind in MISTAKE_KINDS}],
        "The largest confusions": largest_confusions(documents, found),
        "Confusion of types: a row for each true type, and one for answers that overlap no true "
        "entity; a type's column counts answers with exactly the true span": confusion_table(
            documents, found
        ),
        "Seen against unseen names": [
            {"names": name} | {c: row[c] for c in SCORE_COLUMNS} for name, row in novelty.items()
        ],
    }
    return {caption: pd.DataFrame(rows) for caption, rows in tables.items() if len(rows)}
