"""Plot F1 on CoNLL-2003's test set against speed on its raw text, on one core (Linux).

usage: python benchmarks/frontier.py SPACY_PYTHON BERT_PYTHON [MODEL...]
The models are shown beside the bundled one, under their files' names.
The plot goes to docs/frontier.png.
"""

import os
import sys
import tempfile
from pathlib import Path

from matplotlib.figure import Figure
from tagging_quality import raw_text
from tagging_speed import rates

import nerlab
from nerlab.assignment.plots import COLOURS
from nerlab.evaluation.counts import span_scores
from nerlab.models.registry import kind_of
from nerlab.resources.folder import download_folder

BERT, BERT_F1 = "dslim/bert-base-NER", 0.913  # as its makers report it
PLOT = Path(__file__).parents[1] / "docs/frontier.png"


def draw(points: dict[str, tuple[float, float]], spacy: float) -> Figure:
    figure = Figure((7.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, (speed, f1) in points.items():
        axes.scatter(speed, 100 * f1, s=55, color=COLOURS[name == BERT], zorder=3)
        label, offset = (
            f"{name}  {100 * f1:.1f}",
            {"xytext": (7, -3), "textcoords": "offset points"},
        )
        axes.annotate(
            label, (speed, 100 * f1), weight="bold" if name == "bundled" else None, **offset
        )
    for speed, name in ((spacy, "spaCy, which has other labels"), (30 * spacy, "30 × spaCy")):
        axes.axvline(speed, color=COLOURS[1], linestyle=":")
        axes.text(
            speed,
            0.02,
            f"{name} ",
            color=COLOURS[1],
            ha="right",
            transform=axes.get_xaxis_transform(),
        )
    axes.set(xscale="log", xlabel="tokens of raw text a second, on one core", ylabel="test F1 (%)")
    axes.set_xlim(right=7 * max(speed for speed, _ in points.values()))
    axes.margins(y=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main(spacy: str, bert: str, models: list[str], file: Path) -> None:
    test = nerlab.read_conll(download_folder() / "conll2003/test.txt")
    stories, scores, quick, slow = [raw_text(d)[0] for d in test], {BERT: BERT_F1}, {}, {}
    for model in [None, *models]:
        tagger = nerlab.load(model, types="PER,ORG,LOC,MISC")
        name, is_slow = Path(model or "bundled").stem, kind_of(tagger.model) == "transformer"
        scores[name] = span_scores(test, tagger.predict(test))["f1"]
        (slow if is_slow else quick)[name] = sys.executable, model or "nerlab"
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    quick["spaCy"], slow[BERT] = (spacy, "spacy"), (bert, "bert")
    speeds = dict(zip(quick, rates([*quick.values()], stories, file, 5), strict=True))
    speeds |= zip(slow, rates([*slow.values()], stories[::8], file, 1), strict=True)
    for name, speed in speeds.items():
        f1 = f"F1 {100 * scores[name]:.2f}" if name in scores else ""
        print(f"{name:22}{speed:10,.0f} tokens/s {speed / speeds['spaCy']:7.2f}x spaCy  {f1}")
    figure = draw({name: (speeds[name], f1) for name, f1 in scores.items()}, speeds["spaCy"])
    figure.savefig(PLOT, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2], sys.argv[3:], Path(folder, "texts.json"))
