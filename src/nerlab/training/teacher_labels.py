"""Letting a teacher label text, a part at a time, with each part kept on disk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import cast

import joblib
import numpy as np
from tqdm import tqdm

from nerlab.corpus.flat import FlatText, group_bounds
from nerlab.corpus.grouping import groups_of
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.segmenting import Segmented, segment
from nerlab.corpus.types import Array, Document, Sentence
from nerlab.decoding.decoding import Chain, Decoding, Lattice
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.decoding.spans import as_prediction
from nerlab.decoding.transitions import FORBIDDEN, bioes_tags, legal_transitions, within_sentences
from nerlab.evaluation.comparing import with_answers
from nerlab.inference.tagger import TextTagger
from nerlab.models.chain import ChainModel
from nerlab.models.distilled.examples import Example
from nerlab.models.model_file import read_model, write_model
from nerlab.models.registry import kind_of

PART_CHARACTERS = 60_000  # under a minute of a transformer's work


def as_documents(text: FlatText) -> list[Document]:
    """Return the text's documents, with no entities."""
    bounds, words = text.bounds, np.array(text.words, object)[text.word].tolist()
    sentences = [Sentence(tuple(words[start:end])) for start, end in pairwise(bounds)]
    return [sentences[a:b] for a, b in pairwise(group_bounds(text.document[bounds[:-1]]))]


def teacher_scores(teacher: TextTagger, text: FlatText, tags: list[str]) -> Array:
    """Return scores (tokens, tags). A transformer tells its doubts; others, just their answers."""
    if kind_of(teacher.model) in ("transformer", "hub") and not teacher.has_rules:
        model = cast(ChainModel[Chain], teacher.model)
        own = [tag if tag in tags else "O" for tag in model.state_.tags]
        probabilities = np.exp(model.scores(text)) @ np.equal.outer(own, tags)
        return np.asarray(np.log(probabilities + 1e-12))
    found = zip(teacher.predict(as_documents(text)), np.diff(text.bounds), strict=True)
    answers = [tag for entities, n in found for tag in entities_to_tags(entities, n, "BIOES")]
    return np.asarray(FORBIDDEN * np.not_equal.outer(answers, tags))


def as_examples(text: FlatText, scores: Array, tags: list[str]) -> list[Example]:
    """Make examples whose entities are the scores' best answers, and targets their marginals."""
    bounds, chain = text.bounds, Chain(tags, legal_transitions(tags))
    scores = within_sentences(scores.astype(np.float32), tags, bounds)
    targets = tag_probabilities(scores, chain.transitions, bounds)[0].astype(np.float16)
    spans = Decoding(chain, Lattice.whole(scores, bounds)).spans()
    documents = with_answers(as_documents(text), as_prediction([(spans, text)], len(bounds) - 1))
    return list(map(Example, documents, np.split(targets, group_bounds(text.document)[1:-1])))


class Labeller:
    """A teacher and a folder. A part's file is named after teacher and text, so none is stale."""

    def __init__(self, teacher: TextTagger, folder: Path, progress: bool) -> None:
        self.teacher, self.folder, self.progress = teacher, folder, progress
        self.tags, self.teacher_name = bioes_tags(teacher.labels), joblib.hash(teacher)
        self.files: list[Path] = []

    def label(
        self, passages: list[str], cut: Callable[[Sequence[str]], Segmented] = segment
    ) -> list[Example]:
        """Return an example for each passage that has a token."""
        texts = [cut(part).flat for part in groups_of(passages, len, PART_CHARACTERS)]
        parts = [(text, self.file_for(text)) for text in texts if len(text.word)]
        self.files += [path for _, path in parts]
        with tqdm(
            desc="Labelling",
            total=sum(len(text.word) for text, _ in parts),
            initial=sum(len(text.word) for text, path in parts if path.exists()),
            unit=" tokens",
            disable=not self.progress,
        ) as bar:
            for text, path in parts:
                if not path.exists():
                    scores = teacher_scores(self.teacher, text, self.tags)
                    write_model({"scores": scores.astype(np.float16)}, path)
                    bar.update(len(text.word))
        return [
            e for t, path in parts for e in as_examples(t, read_model(path)["scores"], self.tags)
        ]

    def file_for(self, text: FlatText) -> Path:
        """Name the file with a part's scores."""
        content = self.teacher_name, "\n".join(text.words), text.word, text.sentence, text.document
        return self.folder / f"{joblib.hash(content)}.labels"

    def remove_files(self) -> None:
        """Delete the kept labels, and the folder unless it holds something else."""
        for path in self.files:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()
