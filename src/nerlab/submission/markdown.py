"""Rendering Markdown for a page that needs no network, with any HTML in it shown as text."""

import html
import re
from typing import Any

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

MATHML_TAG = re.compile(
    r"</?m(?:ath|row|[inos]|text|frac|sqrt|root|su[bp]|subsup|under|over|underover|space|style"
    r'|table|t[rd]|padded|phantom|enclose)(?: (?!on|href)\w+="[^"<>]*")* ?/?>'
)


class OfflineRenderer(IPythonRenderer):
    """Writes formulas as MathML, which browsers draw without fetching MathJax."""

    def formula(self, latex: str, display: str) -> str:
        """Return a formula as MathML, or as its source if that cannot be done safely."""
        try:
            mathml = convert(latex, display=display)
        except Exception:  # its errors share no base class; a typing slip must not stop a hand-in
            mathml = "<"
        is_safe = "<" not in MATHML_TAG.sub("", mathml)
        return mathml if is_safe else f"<code>{html.escape(latex)}</code>"

    def inline_math(self, body: str) -> str:
        return self.formula(body, "inline")

    def block_math(self, body: str) -> str:
        return self.formula(body, "block")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if url.startswith("attachment:") and not self.attachments.get(url.partition(":")[2]):
            return f"<i>[missing image: {text or html.escape(url)}]</i>"
        return super().image(text, url, title)


def markdown_html(source: str, attachments: dict[str, Any] | None = None) -> str:
    """Return the HTML of a Markdown text."""
    renderer = OfflineRenderer(
        escape=True,
        allow_harmful_protocols=False,
        exclude_anchor_links=True,
        attachments=attachments,
    )
    return str(MarkdownWithMath(renderer=renderer).render(source))
