"""Tagging with a token-classification model that someone else has trained."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
import transformers

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.decoding.transitions import bioes_tags
from nerlab.errors import InputError
from nerlab.models.transformer.model import Transformer
from nerlab.models.transformer.network import DEVICE, TransformerWeights
from nerlab.models.transformer.pretrained import open_pretrained, state_for

HUB_TAG = re.compile(r"(?:([BIESLU])[-_])?(.+)", re.IGNORECASE)
OUTSIDE = ("O", "o", "0")
STRAY_START = 0.1  # the share of `I-` that may begin an entity, as it does in IOB1 and IO
FROM_BIO: dict[str, dict[str, float]] = {
    "B": {"B": 1, "S": 1},
    "I": {"I": 1, "E": 1, "B": STRAY_START, "S": STRAY_START},
}
FROM_BILOU = {"L": "E", "U": "S"}


def tag_conversion(hub_tags: list[str]) -> tuple[list[str], Array]:
    """Return BIOES tags, and a matrix (hub tags, BIOES tags) that shares out probabilities."""
    parts = [HUB_TAG.findall(tag)[0] for tag in hub_tags]
    parts = [(position.upper() or "I", label) for position, label in parts]
    tags = bioes_tags(sorted({label for _, label in parts} - {*OUTSIDE}))
    marks_ends = any(position in "ESLU" for position, _ in parts)
    matrix = np.zeros((len(hub_tags), len(tags)), np.float32)
    for row, (position, label) in enumerate(parts):
        if label in OUTSIDE:
            matrix[row, 0] = 1
            continue
        shares = {FROM_BILOU.get(position, position): 1.0} if marks_ends else FROM_BIO[position]
        for own, share in shares.items():
            matrix[row, tags.index(f"{own}-{label}")] = share
    return tags, matrix


def hub_tags(config: Any) -> list[str]:
    """Return the tags in the order of the model's outputs."""
    return [config.id2label[index] for index in range(config.num_labels)]


class HubNetwork(torch.nn.Module):  # type: ignore[misc]
    """A token classifier, whose answers are turned into BIOES."""

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier.to(DEVICE).eval()
        self.conversion = torch.from_numpy(tag_conversion(hub_tags(classifier.config))[1]).to(
            DEVICE
        )

    def forward(self, ids: Array, real: Array, answered: Array) -> Any:
        """Return log probabilities of shape (answered pieces, tags)."""
        pieces, mask, wanted = (torch.from_numpy(a).to(DEVICE) for a in (ids, real, answered))
        logits = self.classifier(input_ids=pieces, attention_mask=mask).logits[wanted]
        with torch.autocast(DEVICE, enabled=False):
            return (logits.float().softmax(-1) @ self.conversion + 1e-12).log()


@dataclass
class HubWeights(TransformerWeights):
    """The weights of the whole classifier, with its own head."""

    @cached_property
    def network(self) -> Any:
        """Return the network with these weights, ready to tag."""
        classifier = self.blank(transformers.AutoModelForTokenClassification)
        return HubNetwork(self.with_weights(classifier))


@dataclass(kw_only=True)
class HubModel(Transformer):
    """A model from the Hugging Face hub, or from a folder that holds one."""

    state_type = HubWeights

    @classmethod
    def open(cls, name: str) -> Self:
        """Fetch the model if need be. Only safetensors are read, and none of its code is run."""
        classifier, tokenizer = open_pretrained(name, transformers.AutoModelForTokenClassification)
        own = hub_tags(classifier.config)
        if {*own}.isdisjoint(OUTSIDE) or len(own) < 2:
            listed = ", ".join(own[:5])
            raise InputError(f"{name} does not find entities: its labels ({listed}) have no O")
        model = cls()
        model.state_ = HubWeights(**vars(state_for(classifier, tokenizer, tag_conversion(own)[0])))
        model.state_.weights = {n: weight.numpy() for n, weight in classifier.state_dict().items()}
        model.state_.network = HubNetwork(classifier)
        return model

    def scores(self, text: FlatText) -> Array:
        """Read each sentence alone, as nearly all such models were trained to."""
        return super().scores(text._replace(document=text.sentence))
