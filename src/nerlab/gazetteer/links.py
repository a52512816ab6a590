"""Finding a page's links, and their anchor texts."""

import html
import re
import unicodedata

LINK = re.compile(
    r"""
    a\ href=" (?: (?<=<.{8}) | (?<=&lt;.{8}) )   # after < or, as WikiExtractor escapes it, &lt;
    (?!                                 # not a link that leads...
        \# | %23                        # ...to a place in the same page,
      | / | \w+(?::|%3A)// | mailto     # ...to another site,
      | (?:File|Image|Category|Template|Help|Special|Portal|Wikipedia|Talk|User)
        (?::|%3A)                       # ...or to a page that is no article
    )
    [^"\n]*+" [^<>&\n]*+ (?:>|&gt;)     # the target, and the end of the opening tag
    ( (?: [^<&\n]++ | <(?!/?a\b) | &(?!lt;/?a\b) )*+ )   # THE ANCHOR TEXT, up to the next a-tag
    (?:<|&lt;)/a                        # which must be the closing one
    """,
    re.VERBOSE,
)


def clean_phrase(raw: str) -> str:
    """Undo the escaping (`AT&amp;amp;T`), and drop markup, quotes and a closing `(remark)`."""
    text = html.unescape(html.unescape(raw))
    text = re.sub(r"</?\w[^<>]*>|'{2,}", "", unicodedata.normalize("NFC", text))
    text = text.encode(errors="replace").decode()  # JSON can hold half a character
    text = " ".join(text.split()).strip('"“”,;: ')
    return re.sub(r" \([^()]*\)$", "", text)
