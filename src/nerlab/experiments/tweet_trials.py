"""One fold or split of the tweet study: what each stage of a trained pipeline gets right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import nltk
import numpy as np

from nerlab.corpus.types import Array, Sentence
from nerlab.decoding.spans import Spans, are_right, true_spans
from nerlab.evaluation.comparing import retyped
from nerlab.evaluation.counts import ratios
from nerlab.features.keys import text_keys
from nerlab.features.template_sets import listed_templates
from nerlab.models.base import Model
from nerlab.models.tweets.capitals import capital_features
from nerlab.models.tweets.classifier import fit_classifier, mention_features
from nerlab.models.tweets.corpora import TAGS_AS_IN_TWEETS, StageData, identity
from nerlab.models.tweets.decision import O_PENALTIES
from nerlab.models.tweets.features import TYPES, TweetFeatures
from nerlab.models.tweets.pipeline import best_tag_keys, decode_spans
from nerlab.models.tweets.resources import TweetResources
from nerlab.models.tweets.stages import SEG_FEATURES, flat_tweets
from nerlab.models.tweets.tokens import MARKS, mark_of
from nerlab.models.tweets.topics import (
    TopicSettings,
    fit_topics,
    possible_types,
    topic_probabilities,
    words_alone,
)
from nerlab.models.tweets.trainer import PipelineTrainer
from nerlab.resources.nltk_source import find_nltk_data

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
    """Return the cross-validation fold of a tweet, which its copies share."""
    return identity(tweet.words) % FOLDS


def agreement(given: Array, truth: Array) -> Counts:
    """Return the counts of an accuracy."""
    return int(np.sum(given == truth)), len(truth), len(truth)


def renamed(spans: Spans, names: dict[str, str]) -> Spans:
    """Give the spans' types new names, and drop the spans whose type has none."""
    label = np.array([names.get(name, "") for name in spans.label], object)
    return spans._replace(label=label).only(label != "")


def span_counts(given: Spans, truth: Spans, names: dict[str, str] | None = None) -> Counts:
    """Count the right, given and true spans, under new names for the types if there are any."""
    if names:
        given, truth = renamed(given, names), renamed(truth, names)
    return int(are_right(*given[:3], truth).sum()), len(given.start), len(truth.start)


def tag_keys(tags: Sequence[Sequence[str]]) -> Array:
    """Return the key of every token's tag."""
    return text_keys(tag for tweet in tags for tag in tweet)


def nltk_tags(tweets: list[Sentence], folder: Path) -> list[list[str]]:
    """Return NLTK's tags, with the four that it cannot know put in by rule."""
    find_nltk_data("taggers/averaged_perceptron_tagger_eng", folder)
    return [
        [
            MARKS[m] if MARKS[m := mark_of(w)].isupper() else TAGS_AS_IN_TWEETS.get(t, t)
            for w, t in s
        ]
        for s in nltk.pos_tag_sents([list(tweet.words) for tweet in tweets])
    ]


def news_spans(news: Model, tweets: list[Sentence]) -> Spans:
    """Return the news model's entities, but for those that hold an @name, #tag or the like."""
    no_names = {label.lower(): "O" for label in news.optional_labels}
    found = retyped(news.predict([[tweet] for tweet in tweets]), no_names)
    kept = (
        t._replace(entities=tuple(e for e in es if not any(map(mark_of, t.words[e.start : e.end]))))
        for t, es in zip(tweets, found, strict=True)
    )
    return true_spans([list(kept)])


def syntax_rows(trainer: PipelineTrainer, test: StageData, folder: Path) -> Iterator[Row]:
    """Score T-POS, T-CHUNK and T-CAP, and their baselines."""
    pipeline, seed = trainer.pipeline, trainer.seed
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
        features, title = pipeline.annotated(flat_tweets(tweets)), f"T-{name.upper()}"
        stages = {
            f"{title}, {other} alone": trainer.resources.bases[name],
            f"{title}, tweets alone": trainer.syntax_trainer(name, with_other_text=False).fit(seed),
            f"{title}, tweets with {other}": pipeline.stages[name],
        }
        for system, stage in stages.items():
            yield name, system, agreement(best_tag_keys(stage, features), tag_keys(tags[name]))

    tweets, true = test.informative + test.uninformative, len(test.informative)
    matrix = capital_features(pipeline.features(flat_tweets(tweets)))
    said = pipeline.capitals.decision_values(matrix) > 0
    yield "capitals", "Always informative", (true, len(tweets), true)
    yield "capitals", "T-CAP", (int(said[:true].sum()), int(said.sum()), true)


def untyped_counts(given: Spans, truth: Spans) -> Counts:
    """Count the spans as if all had one type."""
    return span_counts(given, truth, dict.fromkeys([*given.label, *truth.label], "name"))


def segmented(trainer: PipelineTrainer, templates: list[str], features: TweetFeatures) -> Spans:
    """Train T-SEG on these templates, choose its O penalty out of fold, and find the spans."""
    span_trainer = trainer.span_trainer(templates)
    stage, out_of_fold = (
        span_trainer.fit(trainer.seed),
        span_trainer.out_of_fold_scores(trainer.fold, trainer.seed),
    )

    def training_f1(o_penalty: float) -> float:
        found = trainer.in_train(
            decode_spans(stage, trainer.features, out_of_fold, o_penalty).spans()
        )
        return float(ratios(*untyped_counts(found, trainer.truth))["f1"])

    return decode_spans(
        stage, features, stage.scores(features), max(O_PENALTIES, key=training_f1)
    ).spans()


def entity_rows(trainer: PipelineTrainer, test: list[Sentence]) -> Iterator[Row]:
    """Score untyped spans with one group of features after another, and then typed ones."""
    pipeline, text, truth = trainer.pipeline, flat_tweets(test), true_spans([test])
    features, news, templates = (
        pipeline.annotated(text),
        news_spans(pipeline.news, test),
        list[str](),
    )
    yield "spans", "The news model", untyped_counts(news, truth)
    yield "three", "The news model", span_counts(news, truth, THREE_TYPES)
    for name, group in SEG_FEATURES.items():
        system, templates = (
            f"+ {name}" if templates else f"T-SEG, {name}",
            templates + listed_templates(group),
        )
        found = segmented(trainer, templates, features)
        yield "spans", system, untyped_counts(found, truth)
    topics = topic_probabilities(pipeline.topics, pipeline.mentions(features, found))
    distant = found._replace(label=np.array(TYPES, object)[topics.argmax(axis=1)])
    for system, spans in {
        "T-SEG and Labeled LDA": distant,
        "The supervised pipeline": pipeline.spans(text),
    }.items():
        yield "ten", system, span_counts(spans, truth)
        yield "three", system, span_counts(spans, truth, THREE_TYPES)


def type_rows(trainer: PipelineTrainer, test: list[Sentence]) -> Iterator[Row]:
    """Score each way of typing the true spans."""
    pipeline, truth, types = trainer.pipeline, true_spans([test]), np.array(TYPES, object)
    mentions = pipeline.mentions(pipeline.annotated(flat_tweets(test)), truth)
    seen = Counter(trainer.truth.label)
    frequency = np.array([seen[name] for name in TYPES])
    looked_up = types[(possible_types(mentions) * frequency).argmax(axis=1)]
    single = mentions.listed.sum(axis=1) == 1
    yield "types", "The majority class", agreement(types[frequency.argmax()], truth.label)
    sure = int(np.sum((looked_up == truth.label)[single])), int(single.sum()), len(mentions)
    yield "types", "Freebase look-up, where it has one type", sure
    yield "types", "Freebase look-up, else the commonest type", agreement(looked_up, truth.label)
    for system, topics in {
        "Labeled LDA, on words alone": fit_topics(
            words_alone(trainer.bags), [], PLAIN_TOPICS, trainer.seed
        ),
        "Labeled LDA": pipeline.topics,
    }.items():
        by_topic = types[topic_probabilities(topics, mentions).argmax(axis=1)]
        yield "types", system, agreement(by_topic, truth.label)

    vectors, labels, known = pipeline.lexicon["vectors"], pipeline.classifier.labels, trainer.truth
    matrix = mention_features(pipeline.mentions(trainer.features, known), vectors, None)
    alone = fit_classifier(matrix, known.label, np.ones(len(known.label), bool), labels)
    for system, chances in {
        "Supervised": alone.probabilities(mention_features(mentions, vectors, None)),
        "Supervised, with Labeled LDA": pipeline.classify(mentions),
    }.items():
        yield "types", system, agreement(np.array(labels, object)[chances.argmax(1)], truth.label)


def fold_rows(
    resources: TweetResources, tweets: list[Sentence], fold: int, seed: int, folder: Path
) -> list[Row]:
    """Score one fold. Its tweets are held out of every stage, whichever file they are in."""
    test, *stage_data = (
        [t for t in p if fold_of(t) == fold] for p in (tweets, *resources.stage_data)
    )
    held_out = [tweet for part in (test, *stage_data) for tweet in part]
    trainer = PipelineTrainer(resources, [t for t in tweets if fold_of(t) != fold], held_out, seed)
    trainer.run(valid=[])
    return [
        *syntax_rows(trainer, StageData(*stage_data), folder),
        *entity_rows(trainer, test),
        *type_rows(trainer, test),
    ]


def split_rows(
    resources: TweetResources, task: str, splits: list[list[Sentence]], join_dev: bool, seed: int
) -> list[Row]:
    """Train on a shared task's training set, perhaps with its dev set, and score its test set."""
    train, dev, test = splits
    in_test = {identity(tweet.words) for tweet in test}
    train, dev = ([t for t in part if identity(t.words) not in in_test] for part in (train, dev))
    train, valid = (train + dev, []) if join_dev else (train, dev)
    trainer = PipelineTrainer(resources, train, valid + test, seed)
    trainer.run(valid)
    counts = span_counts(trainer.pipeline.spans(flat_tweets(test)), true_spans([test]))
    return [(task, "Trained on train and dev" if join_dev else "Trained on train", counts)]
