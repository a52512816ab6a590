"""From labelled documents to a transformer that can be saved."""

from pathlib import Path
from typing import cast

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Document, sentences_of
from nerlab.errors import InputError
from nerlab.evaluation.counts import span_scores
from nerlab.evaluation.novelty import known_names
from nerlab.models.calibration import Calibration, calibrate, decode
from nerlab.models.decoding import as_prediction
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
        decoding = decode(cast(ChainFinder, tagger.finder).models["cased"], valid)
        learned["calibration"] = calibrate(decoding, valid)
        found = as_prediction([(decoding.spans(), flatten(valid))], len(sentences_of(valid)))
        tagger.validation = span_scores(valid, found)
    if state:
        state.unlink(missing_ok=True)
    return tagger
