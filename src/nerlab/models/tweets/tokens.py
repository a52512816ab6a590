"""Cutting tweets into tokens, with @names, #tags, addresses, emoticons and emoji kept whole."""

import html
import re
from collections.abc import Sequence

from nerlab.corpus.flat import FlatText
from nerlab.corpus.segmenting import Segmented, in_sentences, line_openings, locate
from nerlab.corpus.tokens import CLITIC, EMOJI_MARKS, LETTER, TITLES, spaced_tokens

ADDRESS = r"""(?:
    (?i:https?://|www\.) [^\s<>"]{0,2000} [\w/]
  | \w[\w-]{0,62}+ (?:\.[\w-]{1,63}){0,3} \.(?:com|org|net|edu|gov|co|ly|me|fm|tv|uk|io)\b
    (?:/ (?:[^\s<>"]{0,2000}[\w/])?)?
)"""
EMOTICON = r"""(?:
    [<>]? [:;=] [-'^o]? (?: [)(\]\[]++ | [/\\|*@$](?![\w/]) | (?:D++|[PpOoSs3]++|d)(?!\w) )
  | [()]{1,4}+ -? [:;=](?![\w()]) | (?:<|&lt;) /? 3++(?!\d) | [xX]D++\b | \\o/
  | [-^><*;] (?:_++|\.) [-^><*;] | [oO0T] (?:_++|\.) [oO0T]\b | \^\^
)"""
SPACED_TOKEN = re.compile(
    rf"""\s*+(?:
        [A-Za-z]++(?=[ ,\n])                                    # most tokens, so tried first
      | \w[\w.+-]{{0,64}}+ @ [\w-]++ (?:\.[\w-]++)++            # an e-mail address
      | {ADDRESS} | [@\#]{LETTER}++ | {EMOTICON}
      | &(?:amp|lt|gt|quot);                                    # as Twitter's archives have them
      | [A-Za-z] (?:\.[A-Za-z]\b)++ \.?+ | (?i:{TITLES})\.(?!\.)    # U.S.  Mr.
      | {CLITIC} | [wWbB]/(?:[oOcC]\b)?                         # 's  w/o
      | \$?{LETTER}++ (?: (?: [-‐‑] | &(?!\w{{2,4}};) | (?!{CLITIC})['’] | (?<=\d)[.,:/](?=\d) )
        {LETTER}++ )*+                                          # a word: don't  AT&T  $3.50
      | [!?]++ | \.++ | -++ | \*++ | ~++
      | [\U0001f1e6-\U0001f1ff]{{2}} | \S{EMOJI_MARKS} (?:\u200d\S{EMOJI_MARKS})*+
    )""",
    re.VERBOSE,
)
BREAK = re.compile(r"[\t\n\r\f\v\x85\u2028\u2029]")
MARKS = ("word", "USR", "HT", "URL", "RT", "emoticon")
MARKED = re.compile(
    rf"""(@\w++) | (\#\d*+\w++) | ({ADDRESS}|https?://\S*+) | (RT)
      | ({EMOTICON}|[^\w\x00-\u25ff]++)""",
    re.VERBOSE,
)


def tokenise_tweet(text: str) -> list[str]:
    """Cut one tweet into tokens."""
    return list(map(str.lstrip, spaced_tokens(text, SPACED_TOKEN)))


def mark_of(word: str) -> int:
    """Return the word's place in `MARKS`."""
    if word.isalpha() and word[0] not in "RxX":  # most words, quickly
        return 0
    return (match.lastindex or 0) if (match := MARKED.fullmatch(word)) else 0


def generalised(word: str) -> str:
    """Make all @names one word, and all addresses another; `&amp;` becomes `&`."""
    if not word.startswith(("@", "&", "http://", "https://")) or len(word) == 1:
        return word
    return {"@": "@user", "h": "http://address"}.get(word[0]) or html.unescape(word) or word


def flat_lines(spaced: list[list[str]]) -> FlatText:
    """Lay tweets flat that `spaced_tokens` has cut already."""
    return locate(spaced)[0].flat


def segment_tweets(texts: Sequence[str]) -> Segmented:
    """Cut all the texts at once; each line is a tweet."""
    tokens, _ = locate([spaced_tokens(text, SPACED_TOKEN) for text in texts])
    lines = [[0] if t.isprintable() else [0, *(m.end() for m in BREAK.finditer(t))] for t in texts]
    return in_sentences(tokens, line_openings(tokens, lines))
