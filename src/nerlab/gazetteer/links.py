"""Finding a page's links, and their anchor texts."""

import html
import re
import unicodedata

NOT_AN_ARTICLE = (
    r"#|%23"  # a place in the same page
    r"|/|\w+(?::|%3A)//|mailto"  # another site
    r"|(?:File|Image|Category|Template|Help|Special|Portal|Wikipedia|Talk|User)(?::|%3A)"
)
LINK = re.compile(
    r'<a href="'  # a link opens,
    rf"(?!{NOT_AN_ARTICLE})"  # and it leads to another article;
    r'[^"\n]*"[^<>\n]*>'  # then come its target and the end of the tag,
    r"((?:(?!</?a\b).)*)"  # THE ANCHOR TEXT: all that stands before the next a-tag,
    r"</a>"  # which must be the closing one
)


def clean_phrase(raw: str) -> str:
    """Undo the escaping (`AT&amp;amp;T`), and drop markup, quotes and a closing `(remark)`."""
    text = html.unescape(html.unescape(raw))
    text = re.sub(r"</?\w[^<>]*>|'{2,}", "", unicodedata.normalize("NFC", text))
    text = text.encode(errors="replace").decode()  # JSON can hold half a character
    text = " ".join(text.split()).strip('"“”,;: ')
    return re.sub(r" \([^()]*\)$", "", text)
