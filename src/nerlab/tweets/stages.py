"""The three CRFs, T-POS, T-CHUNK and T-SEG: what each reads, and how it learns."""

from typing import Any

import numpy as np

from nerlab.corpus.types import Array
from nerlab.features.keys import text_keys
from nerlab.features.strong import listed_templates
from nerlab.models.compiled_crf import CompiledCrf
from nerlab.models.decoding import Decoding, best_tags
from nerlab.tweets.evidence import TYPES, TweetEvidence

POS_TEMPLATES = listed_templates("""
    word, exact, mark, mark case, mark suffix1 case, shape, short, tail, prefix2, prefix3, suffix1,
    suffix2, suffix3, suffix4, word@-1, word@+1, word@-2, word@+2, word word@-1, word word@+1,
    mark@-1 short@-1, mark@+1 short@+1, case case@-1 case@+1, brown, brown4, brown6, brown8,
    brown10, brown12, brown@-1, brown@+1, brown8@-1, brown8@+1, brown4@-1, brown4@+1, brown6@-2,
    brown6@+2, brown brown6@-1, brown brown6@+1, glove64, glove256, glove1024, wiki256, wordnet,
    usual_tag, tag_set, usual_tag@-1, usual_tag@+1, tag_set@+1, usual_tag@+2, tag_set usual_tag@-1,
    tag_set usual_tag@+1, usual_case case, tweet_case case, personal case, news_sure case,
    guessed_sure mark""")
CHUNK_TEMPLATES = listed_templates("""
    pos, pos@-1, pos@+1, pos@-2, pos@+2, pos pos@-1, pos pos@+1, pos@-1 pos@+1, pos@-1 pos@-2,
    pos@+1 pos@+2, pos pos@-1 pos@+1, pos pos@-1 pos@-2, pos pos@+1 pos@+2, word, word@-1, word@+1,
    word@-2, word@+2, word pos, word pos@-1, word pos@+1, pos word@-1, pos word@+1, word word@-1,
    word word@+1, brown, brown4, brown8, brown12, brown@-1, brown@+1, brown8@-1, brown8@+1,
    brown6 brown6@-1, brown6 brown6@+1, mark, mark@-1, case case@-1, suffix3, usual_tag,
    news_place""")
SEG_FEATURES = {
    "spelling and neighbours": """
        word, exact, shape, short, mark, mark case, prefix2, prefix3, suffix2, suffix3, word@-1,
        word@+1, word@-2, word@+2, short@-1, short@+1, case case@-1 case@+1, case word@-1,
        case word@+1, mark@-1 case, mark@+1 case""",
    "Brown clusters": """
        brown, brown4 case, brown6 case, brown8, brown10, brown12, brown@-1, brown@+1,
        brown8@-1 case, brown8@+1 case, brown4@-1 case, brown4@+1 case""",
    "dictionaries": f"""
        {", ".join(TYPES)}, listed_place listed_fame case, listed_type listed_fame, personal case,
        personal personal@+1, personal@-1 personal case, wordnet case, usual_tag case,
        usual_case case, tweet_case case, tweet_count case, tweet_case@-1 case, tweet_case@+1 case,
        tweet_case usual_case, rarity case, any_place any_fame case, any_place any_type,
        any_place any_fame usual_case, glove64 case, glove256, glove1024, wiki256, wiki1024,
        guess case, guess@-1, guess@+1, in_names case, run""",
    "T-CAP": """
        cap case, cap case case@-1 case@+1, cap case usual_case, cap case tweet_case, cap run""",
    "T-POS": "pos, pos case, pos@-1, pos@+1, pos pos@-1, pos pos@+1",
    "T-CHUNK": "chunk, chunk@+1, chunk chunk@+1 case",
    "the news model": """
        news_tag, news_place news_sure, news_place news_sure cap, guessed_tag,
        guessed_place guessed_sure, guessed_place guessed_sure case, news_place guessed_place,
        news_sure guessed_sure, news_place@-1, news_place@+1, guessed_place@-1, guessed_place@+1,
        mark guessed_tag, mark case guessed_sure, mark bare_guess""",
}
SEG_TEMPLATES = listed_templates(*SEG_FEATURES.values())


class Stage:
    """A trained CRF that reads the tweets' shared evidence."""

    def __init__(self, learned: dict[str, Any]) -> None:
        self.learned, self.scores = learned, CompiledCrf({}, learned=learned).read

    def decode(self, evidence: TweetEvidence, scores: Array, boldness: float = 0.0) -> Decoding:
        """The spans that the scores spell, once `boldness` is taken from those of `O`."""
        outside = np.equal(self.learned["tags"], "O").astype(np.float32)
        return Decoding(self.learned, scores - boldness * outside, evidence.bounds)

    def tags(self, evidence: TweetEvidence, scores: Array | None = None) -> Array:
        """The key of each token's best tag."""
        scores = self.scores(evidence) if scores is None else scores
        path = best_tags(self.learned, scores, evidence.bounds)
        return np.asarray(text_keys(self.learned["tags"])[path])
