"""Taking the weights out of CRFsuite's models, for `CompiledCrf`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from nerlab.models.compiled_crf import pack_weights
from nerlab.models.crfsuite_training import open_crfsuite
from nerlab.models.strong_crf import StrongCrf


def compile_weights(crf: StrongCrf, runs: Iterable[bytes], least: float = 0.0) -> dict[str, Any]:
    """The mean weights of some of this CRF's runs, without those that are `least` or weaker."""
    count, states, transitions, tags = 0, np.zeros(0), np.zeros(0), list[str]()
    for run in runs:
        tagger = open_crfsuite(run)
        if not count:
            tags = sorted(tagger.labels())
            states = np.zeros((len(crf.learned["keys"]), len(tags)), np.float32)
            transitions = np.zeros((len(tags), len(tags)))
        number, model, count = {tag: n for n, tag in enumerate(tags)}, tagger.info(), count + 1
        for (tag, following), weight in model.transitions.items():
            transitions[number[tag], number[following]] += weight
        places = [(int(attribute), number[tag]) for attribute, tag in model.state_features]
        states[*np.array(places, int).reshape(-1, 2).T] += list(model.state_features.values())
    states *= (crf.learned["values"][:, None] / count).astype(np.float32)
    chain = {"tags": tags, "transitions": transitions / count, "templates": crf.templates}
    return chain | pack_weights(crf.learned["keys"], states, least)
