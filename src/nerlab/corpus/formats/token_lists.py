"""JSON records with a list of `tokens` and a list of `ner_tags`, as Hugging Face has them."""

from typing import Any

from nerlab.corpus.formats.base import Corpus, Request, tagged_sentence
from nerlab.corpus.formats.tags import NAME_THE_NUMBERS, tag_spellings, why_no_tag

Records = list[tuple[int, dict[str, Any]]]  # each with its line; the keys are in lower case
WORD_KEYS, TAG_KEYS = ["tokens", "words"], ["ner_tags", "ner", "tags", "labels"]


def list_keys(record: dict[str, Any], request: Request) -> tuple[str, str] | None:
    """Return the keys of a record's words and tags, or None if it is not of this form."""
    choices = [[column.lower()] for column in request.columns[:2]] or [WORD_KEYS, TAG_KEYS]
    words, tags = (
        next((k for k in keys if isinstance(record.get(k), list)), "") for keys in choices
    )
    return (
        (words, tags) if words and tags and all(isinstance(w, str) for w in record[words]) else None
    )


def read_token_lists(records: Records, keys: tuple[str, str], request: Request) -> Corpus:
    """Read a sentence from each record."""
    pairs = []
    for line, record in records:
        words, cells = (record.get(key) for key in keys)
        if not (isinstance(words, list) and isinstance(cells, list)):
            raise request.fault(line, f"expected the lists {keys[0]!r} and {keys[1]!r}")
        if len(words) != len(cells):
            raise request.fault(line, f"there are {len(words)} tokens, but {len(cells)} tags")
        pairs.append((line, words, list(map(str, cells))))
    tags = tag_spellings((cell for _, _, cells in pairs for cell in cells), request.tag_names)

    sentences, lines = [], []
    for line, words, cells in pairs:
        try:
            own = [word if word.isprintable() else " ".join(word.split()) for word in words]
            sentence = tagged_sentence([word.strip(" ") for word in own], [tags[c] for c in cells])
        except KeyError as unknown:
            is_unnamed = unknown.args[0].isdigit() and not request.tag_names
            cause = (
                NAME_THE_NUMBERS if is_unnamed else why_no_tag(unknown.args[0], request.tag_names)
            )
            raise request.fault(line, cause) from None
        except AttributeError:
            raise request.fault(line, "a token is not a string") from None
        except ValueError as error:
            raise request.fault(line, str(error)) from None
        if sentence.words:
            sentences.append(sentence)
            lines.append(line)
    return Corpus([sentences] if sentences else [], lines)
