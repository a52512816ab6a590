"""The tagger as a spaCy component. spaCy finds it by an entry point, so only spaCy imports this."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.util import filter_spans

from nerlab.corpus.marked_text import Entities
from nerlab.inference.tagger import TextTagger, load

MODEL_FILE = "nerlab.model"


class NerlabComponent:
    """Sets `doc.ents`. Entities that an earlier component has set stay."""

    def __init__(
        self, model: str | None, names: str | dict[str, str] | None, types: list[str] | None
    ) -> None:
        self.model, self.names, self.types = model, names, types

    @cached_property
    def tagger(self) -> TextTagger:
        """Load the tagger on first use, since a saved pipeline brings its own."""
        return load(self.model, self.names, self.types)

    def __call__(self, doc: Any) -> Any:
        """Tag one document."""
        return self.annotate(doc, self.tagger(doc.text))

    def pipe(self, docs: Iterable[Any], batch_size: int = 0) -> Iterator[Any]:
        """Tag many documents, in the tagger's own batches."""
        waiting, read = tee(docs)
        return map(self.annotate, waiting, self.tagger.pipe(doc.text for doc in read))

    def annotate(self, doc: Any, found: Entities) -> Any:
        """Set a document's entities, widened to whole tokens where spaCy cuts otherwise."""
        spans = (doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in found)
        earlier = list(doc.ents)
        free = [span for span in spans if not (earlier and any(token.ent_type for token in span))]
        doc.ents = [*earlier, *filter_spans(free)]
        return doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """Save the whole tagger, with the user's names."""
        self.tagger.save(Path(path, MODEL_FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        self.tagger = load(Path(path, MODEL_FILE))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        """Return what `to_disk` would save."""
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, MODEL_FILE).read_bytes()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` returned."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, MODEL_FILE).write_bytes(data)
            return self.from_disk(folder)


def make_component(
    nlp: Any,
    name: str,
    model: str | None,
    names: str | dict[str, str] | None,
    types: list[str] | None,
) -> NerlabComponent:
    """Make the component from its config."""
    return NerlabComponent(model, names, types)


Language.factory(
    "nerlab",
    default_config={"model": None, "names": None, "types": None},
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    func=make_component,
)
