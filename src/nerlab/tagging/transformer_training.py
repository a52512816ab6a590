"""From labelled documents to a transformer that can be saved."""

from pathlib import Path
from typing import cast

from nerlab.corpus.types import Document
from nerlab.errors import InputError
from nerlab.evaluation.counts import span_scores
from nerlab.evaluation.novelty import known_names
from nerlab.models.calibration import Calibration, calibrate
from nerlab.tagging.finders import ChainFinder
from nerlab.tagging.tagger import TextTagger
from nerlab.transformer.fine_tuning import fine_tune

MAX_EPOCHS = 100


def train_transformer(
    train: list[Document],
    valid: list[Document],
    base: str,
    epochs: int,
    seed: int,
    checkpoint: str | Path | None,
    progress: bool,
) -> TextTagger:
    """It is trained only once, so it never learns from `valid`."""
    if not 1 <= epochs <= MAX_EPOCHS:
        raise InputError(f"the epochs must be from 1 to {MAX_EPOCHS}, not {epochs}")
    stem = Path(checkpoint).expanduser() if checkpoint else None
    learned, state = fine_tune(train, base, epochs, seed, stem, progress)
    learned["calibration"] = Calibration()
    content = {"kind": "transformer", "resources": {}, "models": {"cased": learned}}
    tagger = TextTagger(content | {"known_names": known_names(train)})
    if valid:
        learned["calibration"] = calibrate(cast(ChainFinder, tagger.finder).models["cased"], valid)
        tagger.validation = span_scores(valid, tagger.predict(valid))
    if state:
        state.unlink(missing_ok=True)
    return tagger
