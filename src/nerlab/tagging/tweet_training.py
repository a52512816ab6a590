"""Training the tweet pipeline on a user's tweets, into a tagger that can be saved."""

from collections.abc import Callable

from nerlab.corpus.types import Document, sentences_of
from nerlab.evaluation.counts import span_scores
from nerlab.evaluation.novelty import known_names
from nerlab.models.decoding import as_prediction
from nerlab.resources.folder import download_folder
from nerlab.tagging.tagger import TextTagger, load
from nerlab.tweets.corpora import identity
from nerlab.tweets.groundwork import Groundwork, lay_groundwork
from nerlab.tweets.teaching import flat_tweets
from nerlab.tweets.training import Training


def train_on_tweets(
    documents: list[Document],
    valid: list[Document],
    ground: Groundwork | str,
    seed: int,
    note: Callable[[str], None],
) -> TextTagger:
    """`ground` may be the name of the word vectors to lay it with."""
    tweets, held = sentences_of(documents), sentences_of(valid)
    if isinstance(ground, str):
        note("Building the lexicon, and learning from news and chat.")
        identities = {identity(tweet.words) for tweet in tweets + held}
        ground = lay_groundwork(download_folder(), load().content, ground, identities)
    note(f"Training on {len(tweets):,} tweets.")
    training = Training(ground, tweets, held, seed)
    spans, judged = training.run(held, note), held or tweets
    found = as_prediction([(spans, flat_tweets(judged))], len(judged))
    return TextTagger(
        {
            "kind": "tweets",
            "resources": ground.lexicon,
            "models": training.pipeline.learned,
            "known_names": known_names(documents),
            "validation": span_scores([judged], found),
        }
    )
