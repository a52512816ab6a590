"""One fold or split of the tweet study: what each stage of a trained pipeline gets right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import nltk
import numpy as np

from nerlab.corpus.types import Array, Sentence
from nerlab.evaluation.counts import ratios
from nerlab.features.keys import text_keys
from nerlab.features.strong import listed_templates
from nerlab.models.decoding import Spans, are_right, true_spans
from nerlab.tagging.tagger import load
from nerlab.tweets.capitals import capital_clues, informativeness
from nerlab.tweets.classifier import fit_classifier, gather_clues, type_probabilities
from nerlab.tweets.corpora import TAGS_AS_IN_TWEETS, Lessons, identity
from nerlab.tweets.decision import BOLDNESS
from nerlab.tweets.evidence import TYPES, TweetEvidence
from nerlab.tweets.groundwork import Groundwork
from nerlab.tweets.stages import SEG_FEATURES, Stage
from nerlab.tweets.teaching import flat_tweets
from nerlab.tweets.tokens import MARKS, mark_of
from nerlab.tweets.topics import (
    TopicSettings,
    fit_topics,
    possible_types,
    topic_probabilities,
    words_alone,
)
from nerlab.tweets.training import Training

FOLDS = 4
PLAIN_TOPICS = TopicSettings(alpha=0.1, beta=0.1, most_mentions=1000, classes=())
THREE_TYPES = {
    **dict.fromkeys(["person", "PER"], "person"),
    **dict.fromkeys(["geo-loc", "facility", "LOC"], "location"),
    **dict.fromkeys(["company", "sportsteam", "musicartist", "ORG"], "organisation"),
}
Counts = tuple[int, int, int]  # right, given and true; for an accuracy the last two are equal
Row = tuple[str, str, Counts]  # a table's name, a system, and its counts


def fold_of(tweet: Sentence) -> int:
    return identity(tweet.words) % FOLDS


def agreement(given: Array, truth: Array) -> Counts:
    return int(np.sum(given == truth)), len(truth), len(truth)


def renamed(spans: Spans, names: dict[str, str]) -> Spans:
    """With new names for the types; a type that has none is dropped."""
    label = np.array([names.get(name, "") for name in spans.label], object)
    return spans._replace(label=label).only(label != "")


def span_counts(given: Spans, truth: Spans, names: dict[str, str] | None = None) -> Counts:
    if names:
        given, truth = renamed(given, names), renamed(truth, names)
    return int(are_right(*given[:3], truth).sum()), len(given.start), len(truth.start)


def tag_keys(tags: Sequence[Sequence[str]]) -> Array:
    return text_keys(tag for tweet in tags for tag in tweet)


def nltk_tags(tweets: list[Sentence], folder: Path) -> list[list[str]]:
    """NLTK's tags, with the four that it cannot know put in by rule."""
    nltk.data.path.insert(0, str(folder.absolute() / "nltk_data"))
    return [
        [
            MARKS[m] if MARKS[m := mark_of(w)].isupper() else TAGS_AS_IN_TWEETS.get(t, t)
            for w, t in s
        ]
        for s in nltk.pos_tag_sents([list(tweet.words) for tweet in tweets])
    ]


def news_spans(tweets: list[Sentence]) -> Spans:
    """The bundled model's entities, but for those with an @name, a #tag or the like in them."""
    found = load().predict([[tweet] for tweet in tweets])
    kept = (
        t._replace(entities=tuple(e for e in es if not any(map(mark_of, t.words[e.start : e.end]))))
        for t, es in zip(tweets, found, strict=True)
    )
    return true_spans([list(kept)])


def syntax_rows(training: Training, test: Lessons, folder: Path) -> Iterator[Row]:
    pipeline, seed = training.pipeline, training.seed
    tags = {"pos": [t.pos for t in test.pos], "chunk": [t.chunks for t in test.chunks]}
    yield (
        "pos",
        "NLTK's tagger",
        agreement(tag_keys(nltk_tags(test.pos, folder)), tag_keys(tags["pos"])),
    )
    for name, tweets, other in (
        ("pos", test.pos, "treebank and chat"),
        ("chunk", test.chunks, "CoNLL-2000"),
    ):
        evidence, title = pipeline.annotated(flat_tweets(tweets)), f"T-{name.upper()}"
        stages = {
            f"{title}, {other} alone": Stage(training.ground.bases[name]),
            f"{title}, tweets alone": training.course(name, with_other_text=False).fit(seed),
            f"{title}, tweets with {other}": pipeline.stages[name],
        }
        for system, stage in stages.items():
            yield name, system, agreement(stage.tags(evidence), tag_keys(tags[name]))

    tweets, true = test.informative + test.uninformative, len(test.informative)
    clues = capital_clues(pipeline.evidence(flat_tweets(tweets)))
    said = informativeness(pipeline.learned["capitals"], clues) > 0
    yield "capitals", "Always informative", (true, len(tweets), true)
    yield "capitals", "T-CAP", (int(said[:true].sum()), int(said.sum()), true)


def untyped_counts(given: Spans, truth: Spans) -> Counts:
    return span_counts(given, truth, dict.fromkeys([*given.label, *truth.label], "name"))


def segmented(training: Training, templates: list[str], evidence: TweetEvidence) -> Spans:
    """T-SEG on these templates, as bold as suits the training tweets that it has not seen."""
    course = training.span_course(templates)
    stage, unseen = course.fit(training.seed), course.unseen_scores(training.part, training.seed)

    def training_f1(boldness: float) -> float:
        found = training.in_train(stage.decode(training.evidence, unseen, boldness).spans())
        return float(ratios(*untyped_counts(found, training.truth))["f1"])

    return stage.decode(evidence, stage.scores(evidence), max(BOLDNESS, key=training_f1)).spans()


def entity_rows(training: Training, test: list[Sentence]) -> Iterator[Row]:
    """Untyped spans with one group of features after another; then typed ones."""
    pipeline, text, truth = training.pipeline, flat_tweets(test), true_spans([test])
    evidence, news, templates = pipeline.annotated(text), news_spans(test), list[str]()
    yield "spans", "The news model", untyped_counts(news, truth)
    yield "three", "The news model", span_counts(news, truth, THREE_TYPES)
    for name, group in SEG_FEATURES.items():
        system, templates = (
            f"+ {name}" if templates else f"T-SEG, {name}",
            templates + listed_templates(group),
        )
        found = segmented(training, templates, evidence)
        yield "spans", system, untyped_counts(found, truth)
    topics = topic_probabilities(pipeline.learned["topics"], pipeline.mentions(evidence, found))
    distant = found._replace(label=np.array(TYPES, object)[topics.argmax(axis=1)])
    for system, spans in {
        "T-SEG and Labeled LDA": distant,
        "The supervised pipeline": pipeline.spans(text),
    }.items():
        yield "ten", system, span_counts(spans, truth)
        yield "three", system, span_counts(spans, truth, THREE_TYPES)


def type_rows(training: Training, test: list[Sentence]) -> Iterator[Row]:
    pipeline, truth, types = training.pipeline, true_spans([test]), np.array(TYPES, object)
    mentions = pipeline.mentions(pipeline.annotated(flat_tweets(test)), truth)
    seen = Counter(training.truth.label)
    frequency = np.array([seen[name] for name in TYPES])
    looked_up = types[(possible_types(mentions) * frequency).argmax(axis=1)]
    single = mentions.listed.sum(axis=1) == 1
    yield "types", "The majority class", agreement(types[frequency.argmax()], truth.label)
    sure = int(np.sum((looked_up == truth.label)[single])), int(single.sum()), len(mentions)
    yield "types", "Freebase look-up, where it has one type", sure
    yield "types", "Freebase look-up, else the commonest type", agreement(looked_up, truth.label)
    for system, topics in {
        "Labeled LDA, on words alone": fit_topics(
            words_alone(training.bags), [], PLAIN_TOPICS, training.seed
        ),
        "Labeled LDA": pipeline.learned["topics"],
    }.items():
        by_topic = types[topic_probabilities(topics, mentions).argmax(axis=1)]
        yield "types", system, agreement(by_topic, truth.label)

    vectors, labels, known = pipeline.lexicon["vectors"], pipeline.labels, training.truth
    clues = gather_clues(pipeline.mentions(training.evidence, known), vectors, None)
    alone = fit_classifier(clues, known.label, np.ones(len(known.label), bool), labels)
    for system, chances in {
        "Supervised": type_probabilities(alone, gather_clues(mentions, vectors, None)),
        "Supervised, with Labeled LDA": pipeline.classify(mentions),
    }.items():
        yield "types", system, agreement(np.array(labels, object)[chances.argmax(1)], truth.label)


def fold_rows(
    ground: Groundwork, tweets: list[Sentence], fold: int, seed: int, folder: Path
) -> list[Row]:
    """A fold's tweets are held out of every stage, whichever file they are in."""
    test, *lessons = ([t for t in p if fold_of(t) == fold] for p in (tweets, *ground.lessons))
    held_out = [tweet for part in (test, *lessons) for tweet in part]
    training = Training(ground, [t for t in tweets if fold_of(t) != fold], held_out, seed)
    training.run(valid=[])
    return [
        *syntax_rows(training, Lessons(*lessons), folder),
        *entity_rows(training, test),
        *type_rows(training, test),
    ]


def split_rows(
    ground: Groundwork, task: str, splits: list[list[Sentence]], join_dev: bool, seed: int
) -> list[Row]:
    train, dev, test = splits
    in_test = {identity(tweet.words) for tweet in test}
    train, dev = ([t for t in part if identity(t.words) not in in_test] for part in (train, dev))
    train, valid = (train + dev, []) if join_dev else (train, dev)
    training = Training(ground, train, valid + test, seed)
    training.run(valid)
    counts = span_counts(training.pipeline.spans(flat_tweets(test)), true_spans([test]))
    return [(task, "Trained on train and dev" if join_dev else "Trained on train", counts)]
