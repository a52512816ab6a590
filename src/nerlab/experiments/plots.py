"""Drawing the plots that compare kinds of model."""

from itertools import cycle, product

import pandas as pd
from matplotlib.figure import Figure

from nerlab.assignment.plots import COLOURS, new_figure


def plot_windows(table: pd.DataFrame, score: str) -> Figure:
    """Plot a score against the window's size, with a panel for each task."""
    figure = new_figure(table.task.nunique(), 3.2)
    for axes, (task, runs) in zip(figure.axes, table.groupby("task", sort=False), strict=True):
        for colour, (algorithm, rows) in zip(COLOURS, runs.groupby("algorithm"), strict=False):
            axes.plot(100 * rows.groupby("window")[score].mean(), color=colour, label=algorithm)
            axes.scatter(rows.window, 100 * rows[score], color=colour, s=14)
        axes.set(title=task, xlabel="words on each side", xticks=sorted(set(runs.window)))
    figure.axes[0].set_ylabel(f"{score.replace('_f1', ' F1')} (%)")
    figure.axes[0].legend()
    return figure


def plot_tradeoff(table: pd.DataFrame) -> Figure:
    """Plot each model's F1 against what it costs to train, and against how fast it tags."""
    figure = new_figure(2, 4.2)
    costs = {
        "seconds to train": table.train_seconds,
        "tokens tagged a second": table.tokens_a_second,
    }
    for axes, (label, cost) in zip(figure.axes, costs.items(), strict=True):
        for row, (marker, colour) in zip(table.index, cycle(product("os^D", COLOURS))):
            point = cost[row], 100 * table.test_f1[row]
            axes.scatter(*point, s=60, color=colour, marker=marker, label=table.model[row])
        axes.set(xlabel=label, xscale="log", ylabel="test F1 (%)")
    figure.legend(handles=figure.axes[0].collections, loc="outside lower center", ncols=3)
    return figure
