"""The CRF that `nerlab train` fits unless it is told otherwise."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Document
from nerlab.features.strong import strong_templates
from nerlab.features.templates import Evidence, Lexicon
from nerlab.models.attributes import number_attributes
from nerlab.models.chain import numbered_tags
from nerlab.models.crf_training import Examples, Schedule, train_crf

SCHEDULE = Schedule(epochs=8, rate=0.2, dropout=0.3, margin=2.0, miss_margin=2.0)
OUTSIDE_WORTH = 0.05  # an attribute that is seen just once, outside any entity, gets no weights
MAX_WEIGHTS = 150_000_000  # attributes times tags, at eight bytes each while they are trained


def fit_default_crf(lexicon: Lexicon, train: list[Document], seed: int) -> dict[str, Any]:
    """What `CompiledCrf` needs."""
    (tags, truth), text = numbered_tags(train, "BIOES"), flatten(train)
    templates, worth = strong_templates(), np.where(np.equal(tags, "O"), OUTSIDE_WORTH, 1)[truth]
    attributes = number_attributes(map(Evidence(text, lexicon).keys, templates))
    attributes = attributes.most_used(worth, OUTSIDE_WORTH, MAX_WEIGHTS // len(tags))
    no_head_start = np.broadcast_to(np.float32(0), (len(truth), len(tags)))
    examples = Examples(attributes, truth, no_head_start, text.bounds)
    with threadpool_limits(1):  # the steps are too small to share
        learned = train_crf(examples, tags, np.zeros((len(tags), len(tags))), SCHEDULE, seed)
    return learned | {"templates": templates}
