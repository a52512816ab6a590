"""Showing tables, findings and plots, both in a notebook and under plain Python."""

import html
import io
import sys
import textwrap
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from nerlab.evaluation.tables import readable, table_html, table_rows
from nerlab.files import write_file

results: dict[str, Any] = {}  # gathers the run's figures, for results.json


def present(text: str, rich: dict[str, Any], metadata: dict[str, Any] | None = None) -> bool:
    """Give a notebook the rich form, or a terminal the text; return true in a notebook."""
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display({"text/plain": text, **rich}, metadata=metadata, raw=True)
        return True
    print(f"{text}\n", flush=True)
    return False


def say(finding: str) -> None:
    """Show a sentence that the code has worked out."""
    marked_up = f'<p class="finding">{html.escape(finding)}</p>'
    present(textwrap.fill(finding, 100), {"text/html": marked_up})


def show(table: pd.DataFrame, caption: str, key: str = "") -> None:
    """Show a table, and keep its rows in `results` if a key is given."""
    text = f"{caption}\n{readable(table).to_string(index=False)}"
    present(text, {"text/html": table_html(table, caption)})
    if key:
        results[key] = table_rows(table)


def show_plot(figure: Figure, name: str, description: str) -> None:
    """Show a plot, with a description for screen readers; under plain Python, save it."""
    png, path = io.BytesIO(), Path("figures", f"{name}.png")
    figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
    alt_text = {"image/png": {"alt": description}}
    if not present(f"{description} ({path})", {"image/png": png.getvalue()}, alt_text):
        write_file(path, png.getvalue())
