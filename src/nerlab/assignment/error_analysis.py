"""Where the two winners go wrong."""

from collections.abc import Mapping

import pandas as pd

from nerlab.corpus.types import Document, Prediction, sentences_of
from nerlab.evaluation.marking import bracketed
from nerlab.evaluation.mistakes import excerpt, outcome, overlap

FAMILIARITY = ("seen as an entity", "known words, new name", "has an unknown word")


def entity_outcomes(
    train: list[Document], documents: list[Document], models: Mapping[str, Prediction]
) -> pd.DataFrame:
    """Make a row for each true entity: how well training knew it, and each model's outcome."""
    known_words = {word.lower() for s in sentences_of(train) for word in s.words}
    known_names = {s.text(e).lower() for s in sentences_of(train) for e in s.entities}
    rows = []
    for index, sentence in enumerate(sentences_of(documents)):
        for entity in sentence.entities:
            name = sentence.text(entity).lower()
            level = 0 if name in known_names else 1 if known_words >= {*name.split(" ")} else 2
            row = {"sentence": index, "entity": entity, "text": sentence.text(entity)}
            row["familiarity"] = FAMILIARITY[level]
            rows.append(row | {m: outcome(entity, found[index]) for m, found in models.items()})
    return pd.DataFrame(rows)


def mistake_examples(
    rows: pd.DataFrame, documents: list[Document], models: Mapping[str, Prediction]
) -> pd.DataFrame:
    """Show some rows of `entity_outcomes`: every true entity nearby, and each model's answer."""
    sentences, examples = sentences_of(documents), []
    for index, entity in zip(rows["sentence"], rows["entity"], strict=True):
        sentence = sentences[index]
        truth = bracketed(sentence.words, sentence.entities)[excerpt(entity, sentence.entities, 5)]
        example = {"truth": " ".join(truth), "entity": sentence.text(entity)}
        for model, found in models.items():
            answers = [f"[{sentence.text(e)}]{e.label}" for e in found[index] if overlap(e, entity)]
            example[model] = " ".join(answers) or "nothing"
        examples.append(example)
    return pd.DataFrame(examples, columns=["truth", "entity", *models])
