"""WordNet's English words."""

import warnings
from functools import cache
from pathlib import Path

import nltk
from nltk.corpus.reader import WordNetCorpusReader

from nerlab.resources.nltk_source import find_nltk_data


class EnglishWordNet(WordNetCorpusReader):  # type: ignore[misc]
    """NLTK's reader, without the map for other languages, which takes most of its loading time."""

    def map_wn(self, version: str = "wordnet") -> None:
        """Make no map."""

    def lemmatize(self, word: str, pos: str) -> str:
        """Return the word's shortest lemma, as NLTK's `WordNetLemmatizer` does."""
        return str(min(self._morphy(word, pos), key=len, default=word))


@cache
def load_wordnet(download_dir: Path) -> EnglishWordNet:
    """Read WordNet, fetching it if need be."""
    find_nltk_data("corpora/wordnet.zip", download_dir)
    with warnings.catch_warnings(action="ignore"):  # that other languages are missing
        return EnglishWordNet(nltk.data.find("corpora/wordnet.zip/wordnet/"), omw_reader=None)
