"""Training any kind of model on a user's data, into a tagger that can be saved."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed

from nerlab.corpus.statistics import corpus_counts, entity_counts
from nerlab.corpus.types import Document, sentences_of
from nerlab.errors import InputError
from nerlab.evaluation.comparing import answers, respelt
from nerlab.evaluation.counts import span_scores
from nerlab.evaluation.novelty import known_names
from nerlab.models.calibration import Calibration, calibrate, decode
from nerlab.tagging.augmenting import disguised
from nerlab.tagging.casing import lower_cased
from nerlab.tagging.default_crf import fit_default_crf
from nerlab.tagging.kinds import DEFAULT_BASE, DEFAULT_EPOCHS, KINDS, open_model
from nerlab.tagging.tagger import TextTagger, load

MAX_TRAINING_TOKENS = 2_000_000  # ten times CoNLL-2003; memory grows by about 2 kB a token
MAX_TWEET_TOKENS = 500_000  # eight times WNUT-17; the pipeline needs more memory a token
MAX_LABELS = 100  # time grows with their square
WORTH_WORKERS = 200_000  # tokens times types; less is learnt before a worker has started


def note(message: str, progress: bool) -> None:
    if progress:
        print(message, file=sys.stderr, flush=True)


def hold_out(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Nine tenths and one tenth: of the documents if there are many, else of the sentences."""
    if len(documents) >= 20:
        return [d for index, d in enumerate(documents) if index % 10 != 9], documents[9::10]
    sentences = sentences_of(documents)
    kept = len(sentences) - len(sentences) // 10
    return [sentences[:kept]], [sentences[kept:]] if sentences[kept:] else []


def fit_model(
    name: str, kind: str, resources: Any, train: list[Document], seed: int, progress: bool
) -> dict[str, Any]:
    """What one model learns."""
    if kind != "crf":
        model: Any = open_model(kind, resources, {})
        model.seed = seed
        model.fit(train, [])
        return dict(model.learned)
    corpus = train + disguised(train, seed)
    learned = fit_default_crf(
        resources, lower_cased(corpus) if name == "caseless" else corpus, seed
    )
    note(f"  {name} CRF: done", progress)
    return learned


def fit_tagger(
    kind: str, resources: Any, train: list[Document], seed: int, progress: bool
) -> TextTagger:
    """A CRF comes as two models: one for ordinary text, one for text without useful capitals."""
    names = ["cased", "caseless"] if kind == "crf" else ["cased"]
    tokens = corpus_counts(train)["tokens"]
    note(f"Training on {tokens:,} tokens.", progress)
    is_large = tokens * max(len(entity_counts(train)), 4) > WORTH_WORKERS
    learned = Parallel(min(len(names), cpu_count()) if is_large else 1)(
        delayed(fit_model)(name, kind, resources, train, seed, progress) for name in names
    )
    models = dict(zip(names, (m | {"calibration": Calibration()} for m in learned), strict=True))
    content = {"kind": kind, "resources": resources, "models": models}
    return TextTagger(content | {"known_names": known_names(train)})


def most_tokens(kind: str) -> int:
    return MAX_TWEET_TOKENS if kind == "tweets" else MAX_TRAINING_TOKENS


def check_size(documents: list[Document], kind: str) -> None:
    labels = entity_counts(documents)
    if not labels:
        raise InputError("the training data has no entities: every tag is O")
    if len(labels) > MAX_LABELS:
        raise InputError(f"the training data has {len(labels)} types; the limit is {MAX_LABELS}")
    if corpus_counts(documents)["tokens"] > most_tokens(kind):
        raise InputError(f"the training data is over the limit of {most_tokens(kind):,} tokens")


def matching_valid(valid: list[Document], documents: list[Document]) -> list[Document]:
    """The validation set with its types spelt as in training; others would spoil calibration."""
    entities = iter(respelt(answers(valid), documents))
    valid = [[s._replace(entities=tuple(next(entities))) for s in document] for document in valid]
    if not entity_counts(valid).keys() & (types := entity_counts(documents)):
        raise InputError(f"the validation data has no entity of the types {', '.join(types)}")
    return valid


def default_resources(kind: str, vectors: str) -> Any:
    """What a kind of model knows before it is trained."""
    if kind.startswith("window"):
        from nerlab.models.window import vector_table
        from nerlab.resources.folder import download_folder
        from nerlab.resources.vectors import find_vectors, read_vectors

        return vector_table(read_vectors(find_vectors(vectors, download_folder()).path))
    return load().content["resources"] if kind == "crf" else {}


def train(
    documents: list[Document],
    valid: list[Document] | None = None,
    kind: str = "crf",
    *,
    seed: int = 0,
    progress: bool = False,
    vectors: str = "glove-wiki-gigaword-50",
    base: str | Path = DEFAULT_BASE,
    epochs: int = DEFAULT_EPOCHS,
    checkpoint: str | Path | None = None,
    resources: Any = None,
) -> TextTagger:
    """Learn whatever types the documents have. `valid` sets only confidence and thresholds.

    Without it, trial models are judged on held-out parts, and the final one learns from all.
    `vectors` is for the window and tweet models. `base` and `epochs` are for the transformer, which
    can resume from files whose names begin with `checkpoint`. `resources` is internal.
    """
    if kind not in KINDS:
        raise InputError(f"{kind!r} is no kind of model; choose from {', '.join(KINDS)}")
    documents = [kept for document in documents if (kept := [s for s in document if s.words])]
    check_size(documents, kind)
    valid = valid and matching_valid(valid, documents)
    if kind == "tweets":
        from nerlab.tagging.tweet_training import train_on_tweets

        say = partial(note, progress=progress)
        return train_on_tweets(documents, valid or [], resources or vectors, seed, say)
    part, held = (documents, valid) if valid else hold_out(documents)
    if kind == "transformer":
        from nerlab.tagging.transformer_training import train_transformer

        return train_transformer(part, held, str(base), epochs, seed, checkpoint, progress)
    resources = resources or default_resources(kind, vectors)
    tagger = trial = fit_tagger(kind, resources, part, seed, progress)
    if held and not valid:
        tagger = fit_tagger(kind, resources, documents, seed, progress)
    tagger.validation = span_scores(held, trial.predict(held)) if held else None
    for name, learned in trial.content["models"].items() if held else ():
        own = lower_cased(held) if name == "caseless" else held
        decoding = decode(open_model(kind, resources, learned), own)
        tagger.content["models"][name]["calibration"] = calibrate(decoding, own)
    return tagger
