"""Drawing the plots."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # distinct to colour-blind readers too


def new_figure(panels: int, height: float) -> Figure:
    """Make a figure of the page's width, with panels side by side."""
    figure = Figure(figsize=(9, height), layout="constrained")
    for axes in figure.subplots(1, panels, squeeze=False)[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure


def plot_ablation(table: pd.DataFrame) -> Figure:
    """Plot the scores after each added feature, and each step's gain with its interval."""
    figure = new_figure(2, 6)
    scores, gains = figure.axes
    for colour, score in zip(COLOURS, ("f1", "precision", "recall"), strict=False):
        scores.plot(100 * table[f"valid_{score}"], table.step, ".-", color=colour, label=score)
    scores.set_yticks(table.step, table.step.astype(str) + ". " + table.feature)
    scores.set(xlabel="validation score (%)", ylim=(len(table) + 0.5, 0.5))
    scores.legend(loc="lower left")
    gains.barh(table.step, 100 * table.gain, color=COLOURS[0], alpha=0.6)
    gains.hlines(table.step, 100 * table.low, 100 * table.high, color="black")
    gains.set(xlabel="gain in F1, with 95% interval", yticks=[], ylim=scores.get_ylim())
    return figure


def plot_learning(groups: Mapping[str, list[dict[str, list[float]]]]) -> Figure:
    """Plot training loss and validation F1 by epoch: a line for a model, a colour for a group."""
    figure = new_figure(2, 3.6)
    loss, f1 = figure.axes
    for index, (name, histories) in enumerate(groups.items()):
        colour = COLOURS[index % len(COLOURS)]
        for history in histories:
            epochs = range(1, len(history["loss"]) + 1)
            loss.plot(epochs, history["loss"], color=colour, lw=1)
            (line,) = f1.plot(epochs, [100 * v for v in history["valid_f1"]], color=colour, lw=1)
        line.set_label(name)
    loss.set(xlabel="epoch", ylabel="training loss per token", ylim=(0, None))
    f1.set(xlabel="epoch", ylabel="validation F1 (%)")
    f1.legend(loc="lower right")
    return figure
