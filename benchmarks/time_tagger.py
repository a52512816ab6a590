"""Print the seconds that one system takes over the texts in a JSON file, once it is loaded.

usage: python time_tagger.py nerlab|MODEL|spacy|bert TEXTS.json [cold|each]
`cold` leaves out the warm-up. `each` times a call a text, and prints the median and the worst.
It runs in the system's own environment, so it imports nothing from the project at the top.
"""

import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

WARM_UP = ["Ada Lovelace left London on Monday, and never came back. " * 40] * 10


def loaded(system: str) -> Any:
    if system == "nerlab" or Path(system).is_file():
        import nerlab

        return nerlab.load(None if system == "nerlab" else system)
    if system == "spacy":
        import spacy

        others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
        return spacy.load("en_core_web_sm", exclude=others)
    from transformers import pipeline

    return pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="simple", stride=32)


def seconds(tagger: Any, texts: list[str], one_by_one: bool) -> float:
    start = time.perf_counter()
    for _ in map(tagger, texts) if one_by_one else tagger.pipe(texts):
        pass
    return time.perf_counter() - start


if __name__ == "__main__":
    system, file, *mode = sys.argv[1:]
    tagger, texts, is_bert = loaded(system), json.loads(Path(file).read_text()), system == "bert"
    if mode == ["each"]:
        times = [seconds(tagger, [text], one_by_one=True) for text in texts]
        print(median(times), max(times))
    else:
        seconds(tagger, [] if mode else WARM_UP[: 1 if is_bert else None], is_bert)
        print(seconds(tagger, texts, is_bert))
