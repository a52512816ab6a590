"""From labelled documents to a transformer that can be saved."""

from pathlib import Path

from nerlab.corpus.types import Document
from nerlab.errors import InputError
from nerlab.evaluation.counts import span_scores
from nerlab.evaluation.novelty import known_names
from nerlab.models.calibration import Calibration, calibrate
from nerlab.tagging.tagger import TextTagger
from nerlab.transformer.fine_tuning import fine_tune
from nerlab.transformer.model import TransformerTagger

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
    calibration = calibrate(TransformerTagger(learned=learned), valid) if valid else Calibration()
    models = {"cased": learned | {"calibration": calibration}}
    content = {"kind": "transformer", "resources": {}, "models": models}
    tagger = TextTagger(content | {"known_names": known_names(train)})
    tagger.validation = span_scores(valid, tagger.predict(valid)) if valid else None
    if state:
        state.unlink(missing_ok=True)
    return tagger
