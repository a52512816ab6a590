"""The ablation as it is usually written: a dict for each token, rebuilt at every step."""

import re
from collections.abc import Iterator

from nltk.stem import PorterStemmer
from seqeval.metrics import f1_score
from sklearn_crfsuite import CRF

from nerlab import Sentence
from nerlab.corpus.schemes import entities_to_tags

STEMMER = PorterStemmer()
Features = dict[str, str | bool]


def shape(word: str) -> str:
    return re.sub(r"\d", "d", re.sub("[A-Z]", "X", re.sub("[a-z]", "x", word)))


def short_shape(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", shape(word))


def feature_groups(
    sentence: Sentence, i: int, names: set[str], stop: set[str]
) -> Iterator[Features]:
    """Lazy, so that a step pays only for the features that it uses."""
    words, word = sentence.words, sentence.words[i]
    neighbours = [(side, words[i + side]) for side in (-1, 1) if 0 <= i + side < len(words)]
    yield {"stem": STEMMER.stem(word)}
    yield {"pos": sentence.pos[i]}
    yield {"chunk": sentence.chunks[i]}
    yield {"bos": i == 0}
    yield {"eos": i == len(words) - 1}
    yield {"capital": word[0].isupper()}
    yield {"shape": shape(word)}
    yield {"short": short_shape(word)}
    yield {"digit": any(map(str.isdigit, word))}
    yield {"hyphen": "-" in word}
    yield {"code": word.isupper() and "-" in word and any(map(str.isdigit, word))}
    yield {f"prefix{n}": word[:n] for n in range(1, 5)}
    yield {f"suffix{n}": word[-n:] for n in range(1, 5)}
    yield {"upper": word.isupper()}
    yield {"stop": word.lower() in stop}
    yield {f"word{side}": other.lower() for side, other in neighbours}
    yield {"capitals": all(map(str.isupper, word))}
    yield {f"short{side}": short_shape(other) for side, other in neighbours}
    yield {f"shape{side}": shape(other) for side, other in neighbours}
    yield {"gazetteer": word in names}


def token_dicts(sentence: Sentence, step: int, names: set[str], stop: set[str]) -> list[Features]:
    tokens = []
    for i in range(len(sentence.words)):
        groups, token = feature_groups(sentence, i, names, stop), {}
        for _ in range(step):
            token |= next(groups)
        tokens.append(token)
    return tokens


def plain_ablation(
    train: list[Sentence], valid: list[Sentence], names: set[str], stop: set[str]
) -> list[float]:
    """Validation F1 at each of the 20 steps: BIO, L-BFGS, 100 iterations, one process."""
    train_tags, valid_tags = (
        [entities_to_tags(s.entities, len(s.words)) for s in part] for part in (train, valid)
    )
    scores = []
    for step in range(1, 21):
        crf = CRF(algorithm="lbfgs", c1=0.1, c2=0.1, max_iterations=100)
        crf.fit([token_dicts(s, step, names, stop) for s in train], train_tags)
        found = [crf.predict_single(token_dicts(s, step, names, stop)) for s in valid]
        scores.append(f1_score(valid_tags, found))
    return scores
