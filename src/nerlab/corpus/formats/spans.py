"""JSON records with a text and spans of characters: doccano's, Label Studio's and our own."""

from collections import defaultdict
from typing import Any

from nerlab.corpus.formats.alignment import Annotated, Span, align
from nerlab.corpus.formats.base import Corpus, Request
from nerlab.corpus.formats.token_lists import Records

TEXT_KEYS, SPAN_KEYS = ["text", "data"], ["entities", "spans", "label", "labels", "ner"]
EXPECTED = (
    'expected a "text" with a list of spans in "label" or "entities", or "tokens" with "ner_tags"'
)


def from_label_studio(task: dict[str, Any], notes: list[str]) -> dict[str, Any] | None:
    """Return a task's text with the spans of its ground truth, or else of its first annotation."""
    done = [
        a
        for a in task.get("annotations") or task.get("completions") or []
        if not a.get("was_cancelled")
    ]
    if not done:
        notes.append("tasks that nobody has annotated are left out")
        return None
    if done[1:]:
        notes.append("tasks with several annotations give their ground truth, or else their first")
    results = max(done, key=lambda annotation: bool(annotation.get("ground_truth")))["result"]
    spans = [result["value"] for result in results if "labels" in result.get("value", {})]
    texts = [value for value in task["data"].values() if isinstance(value, str)]
    only_text = {"text": texts[0]} if len(texts) == 1 else {}
    return (
        only_text
        | {key.lower(): value for key, value in task["data"].items()}
        | {"entities": spans}
    )


def read_span(item: Any, text: str) -> Span:
    """Read `[start, end, type]`, or an object with those; raise ValueError if it is wrong."""
    quoted = None
    if isinstance(item, dict):
        start, end = (item.get(key, item.get(f"{key}_offset")) for key in ("start", "end"))
        labels = item.get("labels") or [item.get("label") or item.get("type")]
        item, quoted = [start, end, *labels], item.get("text")
    match item:
        case [int() | float() as first, int() | float() as last, str(label)] if (
            label.strip() and first % 1 == last % 1 == 0  # pandas may write 7 as 7.0
        ):
            start, end = int(first), int(last)
            span = Span(start, end, " ".join(label.split()))
        case _:
            raise ValueError(f"{str(item)[:60]} is not a span with a start, an end and one type")
    if isinstance(quoted, str) and text[start:end].split() != quoted.replace("\\n", "\n").split():
        # Browsers count an emoji as two characters.
        units = text.encode("utf-16-le", "surrogatepass")
        start, end = (len(units[: 2 * at].decode("utf-16-le", "replace")) for at in (start, end))
        if text[start:end] != quoted:
            raise ValueError(
                f"the span {span[:2]} holds {text[span.start : span.end]!r}, not {quoted!r}"
            )
        span = Span(start, end, span.label)
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the span {span[:2]} is not within the text's {len(text)} characters")
    if text[start:end].isspace():
        raise ValueError(f"the span {span[:2]} holds only white space")
    return span


def tidied(spans: list[Span], text: str, notes: list[str]) -> list[Span]:
    """Trim white space off the spans. Of those that overlap keep the longest, then the first."""
    taken, kept = bytearray(len(text)), []
    for start, end, label in sorted(dict.fromkeys(spans), key=lambda s: (s.start - s.end, s.start)):
        if (inner := text[start:end].strip()) != text[start:end]:
            notes.append("spans with white space at an end are trimmed")
            start = text.index(inner, start)
            end = start + len(inner)
        if any(taken[start:end]):
            notes.append("spans that overlap a longer or earlier one are left out")
        else:
            taken[start:end] = b"\1" * (end - start)
            kept.append(Span(start, end, label))
    return sorted(kept)


def read_record(record: dict[str, Any], request: Request, notes: list[str]) -> Annotated | None:
    """Read one record, or return None if it has not been labelled."""
    if isinstance(record.get("data"), dict) and "entities" not in record:
        if not (task := from_label_studio(record, notes)):
            return None
        record = task
    elif "annotation_id" in record:  # Label Studio's short form has no list where there is no span
        record = {"ner": []} | record
    choices = [[column.lower()] for column in request.columns[:2]] or [TEXT_KEYS, SPAN_KEYS]
    text, items = (next((record[k] for k in keys if k in record), None) for keys in choices)
    if not (isinstance(text, str) and isinstance(items, list)):
        raise ValueError(
            f"{EXPECTED}, but found {', '.join(map(repr, record))[:80]}; --columns names other keys"
        )
    spans = tidied([read_span(item, text) for item in items], text, notes)
    return Annotated(text, spans, record.get("token_offsets"))


def read_spans(records: Records, request: Request) -> Corpus:
    """Read a document from each record; those of `nerlab convert` may share a `document`."""
    annotated, lines, documents, noted = [], [], [], defaultdict(list)
    for line, record in records:
        notes: list[str] = []
        try:
            found = read_record(record, request, notes)
        except ValueError as error:
            raise request.fault(line, str(error)) from None
        except (AttributeError, KeyError, TypeError):
            raise request.fault(line, "not a task as Label Studio exports it") from None
        for note in notes:
            noted[note].append(line)
        if found:
            annotated.append(found)
            lines.append(line)
            documents.append(record.get("document") if found.token_offsets else None)
    for note, places in noted.items():
        request.report(note, places)
    return align(annotated, lines, documents, request)
