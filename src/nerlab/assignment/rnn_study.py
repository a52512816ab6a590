"""The RNN's grid of experiments."""

from itertools import product

import pandas as pd

GRID = {
    "embedding": ("random", "word2vec", "pretrained"),
    "cell": ("SimpleRNN", "LSTM"),
    "units": (32, 64),
    "dense": (32, 128),
}


def grid_design() -> pd.DataFrame:
    """List every combination of the factors, indexed by a name for the model."""
    rows = list(product(*GRID.values()))
    names = [f"{embedding} {cell}-{units} Dense-{dense}" for embedding, cell, units, dense in rows]
    return pd.DataFrame(rows, index=names, columns=list(GRID))


def factor_effects(grid: pd.DataFrame) -> pd.DataFrame:
    """Give each level's mean F1, and in how many otherwise equal settings it is the best level."""
    rows = []
    for factor in GRID:
        others = [other for other in GRID if other != factor]
        winners = grid.loc[grid.groupby(others)["valid_f1"].idxmax(), factor]
        for level, f1 in grid.groupby(factor, sort=False)["valid_f1"].mean().items():
            rows.append((factor, str(level), f1, f"{(winners == level).sum()} of {len(winners)}"))
    return pd.DataFrame(rows, columns=["factor", "level", "mean_valid_f1", "wins"])
