"""Time a tweet model beside spaCy on raw tweets, on one core (Linux).

usage: python benchmarks/tweet_speed.py SPACY_PYTHON MODEL
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tagging_speed import COMMAND, TIMER, compare, rates, run, seconds

import nerlab
from nerlab.corpus.tokens import tokenise
from nerlab.models.tweets.corpora import read_entities
from nerlab.resources.folder import download_folder

TWEET = "omg just saw taylor swift at madison square garden :D"


def main(spacy: str, model: str, file: Path) -> None:
    tweets = [" ".join(tweet.words) for tweet in read_entities("wnut16/test", download_folder())]
    ours, theirs = rates([(sys.executable, model), (spacy, "spacy")], tweets, file, 5)
    compare("WNUT-16 test as raw tweets", ours, "spaCy", theirs)
    tagger = nerlab.load(model)
    tagger.predict([read_entities("wnut16/dev", download_folder())])  # loads the compiled code
    print(f"A call on one tweet: {1000 * seconds(lambda: tagger(TWEET), 100):.1f} ms")

    file.write_text(json.dumps([TWEET]))
    ours = seconds(lambda: run(COMMAND, "tag", "--model", model, text=TWEET), 5)
    theirs = seconds(lambda: run(spacy, TIMER, "spacy", file), 5)
    print(f"One tweet, whole process: {ours:.2f} s; spaCy {theirs:.2f} s; {ours / theirs:.2f}")
    file.write_text(text := "\n".join(tweets * 20))
    taken = seconds(lambda: run(COMMAND, "tag", file, "--model", model), 1)
    tokens = len(tokenise(text))
    print(f"nerlab tag, {tokens:,} tokens to JSON, whole process: {tokens / taken:,.0f} tokens/s")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2], Path(folder, "texts"))
