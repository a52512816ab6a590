"""The kinds of model that can be saved. Each is imported only when it is used."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nerlab.models.chain import ChainTagger

# These can be trained on a user's file. The bundled model, a "student", needs a teacher.
KINDS = ("crf", "transformer", "tweets", "most-frequent", "hmm", "token", "window-lr", "window-mlp")
DEFAULT_BASE, DEFAULT_EPOCHS = "FacebookAI/roberta-base", 4  # for the transformer


def open_model(kind: str, resources: dict[str, Any], learned: dict[str, Any]) -> "ChainTagger":
    """A chain model of this kind, trained or, if `learned` is empty, ready to be."""
    if kind == "crf":
        from nerlab.models.compiled_crf import CompiledCrf

        return CompiledCrf(resources, learned=learned)
    if kind == "student":
        from nerlab.student.model import Student

        return Student(resources, learned=learned)
    if kind == "transformer":
        from nerlab.transformer.model import TransformerTagger

        return TransformerTagger(learned=learned)
    if kind == "token":
        from nerlab.models.token_classifier import TokenClassifier
        from nerlab.resources.folder import download_folder
        from nerlab.resources.nltk_source import find_nltk_data

        return TokenClassifier(find_nltk_data(download_folder()), learned=learned)
    if kind in ("window-lr", "window-mlp"):
        from nerlab.models.window import WindowClassifier, WindowSettings

        settings = WindowSettings() if kind == "window-mlp" else WindowSettings(hidden=0)
        return WindowClassifier(resources, settings, learned=learned)
    from nerlab.models.hmm import Hmm
    from nerlab.models.most_frequent import MostFrequentTag

    counting: dict[str, type[Hmm | MostFrequentTag]] = {
        "hmm": Hmm,
        "most-frequent": MostFrequentTag,
    }
    return counting[kind](learned=learned)
