"""Time a tweet model beside spaCy on raw tweets, on one core (Linux).

usage: python benchmarks/tweet_speed.py SPACY_PYTHON MODEL
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tagging_speed import COMMAND, TIMER, rates, run, seconds

from nerlab.corpus.tokens import tokenise
from nerlab.models.tweets.corpora import read_entities
from nerlab.resources.folder import download_folder

TWEET = "omg just saw taylor swift at madison square garden :D"


def main(spacy: str, model: str, file: Path) -> None:
    tweets = [" ".join(tweet.words) for tweet in read_entities("wnut16/test", download_folder())]
    ours, theirs = rates([(sys.executable, model), (spacy, "spacy")], tweets, file, 5)
    print(f"WNUT-16 test, raw: {ours:,.0f} tokens/s; spaCy {theirs:,.0f}; {ours / theirs:.1f}x")
    file.write_text(json.dumps(tweets[:200]))
    usual, _ = map(float, run(sys.executable, TIMER, model, file, "each").split())
    print(f"A call on one tweet: {1000 * usual:.1f} ms")

    file.write_text(json.dumps([TWEET]))
    theirs = min(seconds(spacy, TIMER, "spacy", file, "cold") for _ in range(5))
    file.write_text(TWEET)
    ours = min(seconds(COMMAND, "tag", file, "--model", model) for _ in range(5))
    print(f"One tweet, whole process: {ours:.2f} s; spaCy {theirs:.2f} s; {ours / theirs:.2f}")
    file.write_text(text := "\n".join(tweets * 20))
    taken = seconds(COMMAND, "tag", file, "--model", model)
    tokens = len(tokenise(text))
    print(f"nerlab tag, {tokens:,} tokens to JSON, whole process: {tokens / taken:,.0f} tokens/s")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2], Path(folder, "texts"))
