"""Looking inside a CRF and its features."""

import pandas as pd

from nerlab.assignment.attributes import Feature, featurize
from nerlab.corpus.types import Sentence


def strongest(weights: dict[tuple[str, str], float], columns: list[str]) -> pd.DataFrame:
    """Sort a CRF's weights for pairs, such as (attribute, tag), from the highest to the lowest."""
    rows = [(*pair, weight) for pair, weight in weights.items()]
    table = pd.DataFrame(rows, columns=[*columns, "weight"])
    return table.sort_values("weight", ascending=False, kind="stable")


def redundancy_table(sentences: list[Sentence], features: list[Feature]) -> pd.DataFrame:
    """Say of each yes-or-no feature how often it is true, and which other features fix it."""
    values = pd.DataFrame()  # a row for each token, and a column for each feature
    for feature in features:
        values[feature.name] = [" ".join(t) for s in featurize(sentences, [feature]) for t in s]
    rows = []
    for name in values.columns:
        if values[name].isin(["", name]).all():
            # A feature fixes this one if none of its values occurs with both yes and no.
            others = values.columns.drop(name)
            fixed_by = [o for o in others if values.groupby(o)[name].nunique().max() == 1]
            rows.append((name, int(values[name].eq(name).sum()), ", ".join(fixed_by) or "nothing"))
    return pd.DataFrame(rows, columns=["feature", "true_for_tokens", "fixed_by"])
