"""Checking the report's claims against the run."""

from typing import Any

from nerlab.assignment.output import results, say


def check(claim: str, holds: object, figures: Any) -> None:
    """Show whether a claim holds in this run, with the named figures that decide it, in points."""
    evidence = "; ".join(f"{name} {100 * value:.2f}" for name, value in figures.items())
    say(f"{'✔ Holds' if holds else '✘ CONTRADICTED BY THIS RUN'}: {claim} ({evidence}).")
    results.setdefault("claims", []).append(
        {"claim": claim, "holds": bool(holds), "figures": evidence}
    )
