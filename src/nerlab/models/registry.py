"""The kinds of model that can be saved. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nerlab.models.base import Model

KINDS = {
    "crf": "nerlab.models.crf.model:Crf",
    "transformer": "nerlab.models.transformer.model:Transformer",
    "tweets": "nerlab.models.tweets.model:TweetModel",
    "most-frequent": "nerlab.models.baselines.counting:MostFrequentTag",
    "hmm": "nerlab.models.baselines.counting:Hmm",
    "token": "nerlab.models.baselines.token_classifier:TokenClassifier",
    "window-lr": "nerlab.models.baselines.window:WindowRegression",
    "window-mlp": "nerlab.models.baselines.window:WindowClassifier",
    "student": "nerlab.models.distilled.model:Student",
    "hub": "nerlab.models.transformer.hub:HubModel",
}
TRAINABLE_KINDS = [kind for kind in KINDS if kind not in ("student", "hub")]


def model_class(kind: str) -> "type[Model]":
    """Import and return a kind's class."""
    found: type[Model] = resolve_name(KINDS[kind])
    return found


def kind_of(model: "Model") -> str:
    """Return the name under which a model's class is registered."""
    kinds = {place: kind for kind, place in KINDS.items()}
    return kinds[f"{type(model).__module__}:{type(model).__name__}"]
