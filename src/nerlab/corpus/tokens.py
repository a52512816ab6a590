"""Cutting raw text into tokens, in the way that CoNLL-2003 is cut."""

import re

TITLES = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|Sen|Rep|Gov|Pres|Gen|Lt|Col|Maj|Capt|Sgt|Adm|St|Ste|Mt|Ft"
    "|Jr|Sr|Inc|Corp|Ltd|Co|Cos|Bros|Dept|Ave|Blvd|Jan|Feb|Aug|Sept|Oct|Nov|Dec|vs|v|etc|Ph\\.D"
    "|Ariz|Calif|Colo|Conn|Fla|Ga|Kan|Ky|Md|Mich|Minn|Neb|Nev|Okla|Tenn|Va|Vt|Wis|Wyo"
)
LETTER = r"[\w\u0300-\u036f\u00ad]"  # with accents that are stored apart, and the soft hyphen
WORD_LETTERS = r"(?:[^\W_]++|[\u0300-\u036f\u00ad])++"  # an underscore only joins, as in `a_b`
LINE_END_HYPHEN = r"[-‐\u00ad][ ]?\n[ ]*+"
CLITIC = r"(?i:['’](?:s|re|ve|ll|d|m))\b"
EMOJI_MARKS = r"[\ufe0f\U0001f3fb-\U0001f3ff]*+"  # colour and skin tone

# A match takes the white space before its token along, so the matches add up to the text.
SPACED_TOKEN = re.compile(
    rf"""\s*+(?:
        [A-Za-z]++(?=[ ,\n]) | ,                                # most tokens, so tried first
      | \.++ | [()":;](?=[\w\s]) | [0-9]++(?=[ )\n]) | [A-Za-z]++(?=[)":;]\s)
      | (?:https?://|www\.) [^\s<>"]{{0,2000}} [\w/]            # a web address
      | [^\W_][\w.+-]{{0,64}}+ @ [\w-]++ (?:\.[\w-]++)++        # an e-mail address
      | (?<!\w) @\w++ (?:[.@-]\w++)*+                           # a handle
      | [A-Za-z] (?:\.[A-Za-z]\b)++ \.?+ (?:-\w++)*+            # U.S.  p.m.  U.N.-led
      | (?i:{TITLES})\.(?!\.) | (?:[A-Z]|[b-z])\.(?=[ ]\w)      # Mr.  Corp.  an initial
      | [A-Za-z]{{1,8}}(?=[nN]['’][tT]\b) | [nN]['’][tT]\b | {CLITIC}   # do + n't, John + 's
      | [A-Z]{{1,3}}\$                                          # US$
      | {WORD_LETTERS} (?:                                      # a word, with what joins it:
            (?: [-‐‑&] | _++ | (?!{CLITIC})['’]                 # Anglo-French  AT&T  O'Neill
              | (?<=\d)[.,:/–](?=\d) | \.(?=(?:com|org|net|edu|gov|io|ai|co|uk)\b)
              | (?<=[^\W\d_]{{2}}) {LINE_END_HYPHEN} (?=[^\W\d_])  # Ams-, then terdam
              | (?<=\u00ad) \n
            ) {WORD_LETTERS}
        )*+
      | -++ | _++
      | [\U0001f1e6-\U0001f1ff]{{2}} | \S{EMOJI_MARKS} (?:\u200d\S{EMOJI_MARKS})*+
    )""",
    re.VERBOSE,
)
# Marks that take no room, and a terminal's colour codes.
INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]|\x1b\[[\d;]*+[mK]")
# Before these, a hyphen at a line's end was there before the text was wrapped.
COMPOUND_ENDS = "based|led|born|backed|owned|run|made|held|style|speaking|bound|controlled|listed"
BROKEN_WORD = re.compile(rf"(-(?= ?\n *(?:[A-Z]|(?:{COMPOUND_ENDS})\b)))?[-‐\u00ad]? ?\n *")


def rejoined(token: str) -> str:
    """Mend a token that runs over a line's end: `Ams-⏎terdam`, but `Paris-⏎based`."""
    return BROKEN_WORD.sub(r"\1", token) if "\n" in token else token


def spaced_tokens(text: str, pattern: re.Pattern[str] = SPACED_TOKEN) -> list[str]:
    """Return the tokens with the space before each: `I can't` gives `I`, ` ca`, `n't`."""
    if not text.isascii() or "\x1b" in text:
        text = INVISIBLE.sub(lambda hidden: " " * len(hidden[0]), text)
    return pattern.findall(text.rstrip())


def tokenise(text: str) -> list[str]:
    """Cut a text into tokens."""
    return list(map(str.lstrip, spaced_tokens(text)))
