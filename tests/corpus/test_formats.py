import json
import os
import random
import warnings
from pathlib import Path

import pytest

import nerlab
from nerlab import Entity, InputError, InputWarning, Sentence
from nerlab.corpus.types import sentences_of

WORDS = [["Renée", "Holt", "left", "#", "per", "Lima"], ["Oslo", "won", "."]]
TAGS = [["B-PER", "I-PER", "O", "O", "O", "B-LOC"], ["B-ORG", "O", "O"]]
ENTITIES = [((0, 2, "PER"), (5, 6, "LOC")), ((0, 1, "ORG"),)]
TEXTS = ["Renée Holt left # per Lima", "Oslo won."]
SPANS = [[[0, 10, "PER"], [22, 26, "LOC"]], [[0, 4, "ORG"]]]
NAMES = ["O", "B-PER", "I-PER", "B-LOC", "B-ORG"]


def columns(row, before="", gap="\n"):
    """`row` writes a line from the sentence's number, the token's number, its word and its tag."""
    return gap.join(
        before
        + "".join(f"{row(s, n, *pair)}\n" for n, pair in enumerate(zip(*own, strict=True), 1))
        for s, own in enumerate(zip(WORDS, TAGS, strict=True), 1)
    )


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def objects(spans):
    return [dict(zip(["start", "end", "label"], span, strict=True)) for span in spans]


def task(text, spans):
    values = [{"start": s, "end": e, "text": text[s:e], "labels": [t]} for s, e, t in spans]
    results = [{"type": "labels", "value": value} for value in values]
    return {"data": {"text": text}, "annotations": [{"result": results}]}


RECORDS = list(zip(TEXTS, SPANS, strict=True))
PLAIN = columns(lambda s, n, w, t: f"{w} {t}")
FORMS = {
    "comments": columns(lambda s, n, w, t: f"{w} {t}", "# id 1\n# text = So it goes\n"),
    "header": "Token\tLabel\n" + PLAIN.replace(" ", "\t"),
    "numbered": columns(lambda s, n, w, t: f"{n}\t{w}\t{t}"),
    "numbered, no gaps": columns(lambda s, n, w, t: f"{n}\t{w}\t{t}", gap=""),
    "tag first": columns(lambda s, n, w, t: f"{t}\t{w}"),
    "tag in the middle": columns(lambda s, n, w, t: f"{n}\t{w}\t{t}\t-\tann"),
    "lemmas": columns(lambda s, n, w, t: f"{w} {w.lower()} {t}"),
    "language": columns(lambda s, n, w, t: f"en:{w}\t{t}"),
    "empty token": PLAIN.replace(" ", "\t").replace("left\t", "\tO\nleft\t"),
    "underscores": PLAIN.replace("-", "_"),
    "suffixes": columns(lambda s, n, w, t: f"{w} {'-'.join(t.split('-')[::-1])}"),
    "kaggle": "Sentence #,Word,POS,Tag\n"
    + columns(lambda s, n, w, t: f"{f'Sentence: {s}' * (n == 1)},{w},NN,{t}", gap=""),
    "semicolons": "sentence_id;words;labels\n" + columns(lambda s, n, w, t: f"{s};{w};{t}", gap=""),
    "lists": lines({"tokens": w, "ner_tags": t} for w, t in zip(WORDS, TAGS, strict=True)),
    "doccano": lines({"text": text, "label": spans} for text, spans in RECORDS),
    "ours": lines({"text": text, "entities": objects(spans)} for text, spans in RECORDS),
    "label studio": json.dumps([task(*record) for record in RECORDS], indent=1),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8", **options):
        (tmp_path / "a").write_bytes(text.encode(encoding))
        return [
            (list(s.words), s.entities)
            for s in sentences_of(nerlab.read(tmp_path / "a", **options))
        ]

    return write_and_read


@pytest.mark.filterwarnings("ignore:.*empty tokens are left out")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike_however_it_is_saved(read, form):
    for encoding, end in [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]:
        assert read(FORMS[form].replace("\n", end), encoding) == list(
            zip(WORDS, ENTITIES, strict=True)
        )


def test_spaces_in_tokens_and_types_and_untyped_tags(read):
    assert read("New York\tB-big city\nis\tO\n") == [(["New York", "is"], ((0, 1, "big city"),))]
    assert read("I O\nsaw O\nNew B\nYork I\n")[0][1] == ((2, 4, "ENTITY"),)


def test_numeric_tags_need_their_names(read):
    numbers = [[NAMES.index(tag) for tag in tags] for tags in TAGS]
    text = lines({"tokens": w, "ner_tags": t} for w, t in zip(WORDS, numbers, strict=True))
    for numeric in (text, columns(lambda s, n, w, t: f"{w} {NAMES.index(t)}")):
        assert read(numeric, tag_names=NAMES) == read(PLAIN)
        with pytest.raises(InputError, match="--tag-names"):
            read(numeric)


def test_two_columns_of_tags_need_a_choice(read):
    nested = columns(lambda s, n, w, t: f"{w} {t} {t.replace('B-ORG', 'B-LOC')}")
    with pytest.raises(InputError, match="--columns"):
        read(nested)
    assert read(nested, columns=[1, 2]) == read(PLAIN) != read(nested, columns=[1, 3])


def test_a_span_splits_a_token_and_the_longest_of_two_stays(read):
    record = {"text": "McDonalds, New York", "label": [[0, 8, "A"], [11, 14, "B"], [11, 19, "C"]]}
    with pytest.warns(InputWarning) as caught:
        found = read(lines([record]))
    assert found == [(["McDonald", "s", ",", "New", "York"], ((0, 1, "A"), (3, 5, "C")))]
    assert [": 1, the first on line 1" in str(warning.message) for warning in caught] == [True] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMS["doccano"].replace("4,", "40,"), "line 2: the span .* is not within"),
        (FORMS["doccano"][:-9], "line 2: not valid JSON"),
        (FORMS["lists"].replace('"won", ', ""), "line 2: there are 2 tokens, but 3 tags"),
        ('{"body": "Oslo"}\n', "line 1: expected .* but found 'body'"),
        ("Oslo won the cup.\nIt rained.\nThen all went home early.\n", "looks like raw text"),
        ("PAR1\0\0", "Parquet"),
        ("<?xml version='1.0'?>", "XML"),
    ],
)
def test_faults_name_their_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def random_sentence(rng):
    choices = ["Zoë", "#", "U.S.", '"', "it's", "O", "I", "New York", "7", ".", "a,b", "per", "😀"]
    words = tuple(rng.choices(choices, k=rng.randint(1, 8)))
    edges = sorted(rng.sample(range(len(words) + 1), rng.randint(1, len(words) + 1)))
    spans = zip(edges[::2], edges[1::2], strict=False)
    return Sentence(words, entities=tuple(Entity(*s, rng.choice(["PER", "a b"])) for s in spans))


@pytest.mark.parametrize("seed", range(30))
def test_conll_to_spans_and_back_changes_nothing(cli, seed):
    rng = random.Random(seed)
    documents = [[random_sentence(rng) for _ in range(3)] for _ in range(rng.randint(1, 3))]
    text = ""
    for document in documents:
        text += "-DOCSTART-\tO\n\n"
        for words, _, _, entities in document:
            tags = {i: f"{'BI'[i > s]}-{label}" for s, e, label in entities for i in range(s, e)}
            text += "".join(f"{w}\t{tags.get(i, 'O')}\n" for i, w in enumerate(words)) + "\n"
    Path("a.conll").write_text(text, encoding="utf-8")
    cli("convert", "a.conll", "-o", "b.jsonl")
    cli("convert", "b.jsonl", "-o", "c.conll")
    assert [nerlab.read(name) for name in ("a.conll", "b.jsonl", "c.conll")] == [documents] * 3


@pytest.mark.parametrize("seed", range(30))
def test_no_span_of_characters_moves(cli, seed):
    rng = random.Random(seed)
    text = "".join(rng.choices(["Al", "Zoë", " ", ". ", "'s", "-", "\n", "(", "😀", "12"], k=40))
    edges = sorted(rng.sample(range(len(text)), 8))
    spans = [[s, e, "X"] for s, e in zip(edges[::2], edges[1::2], strict=True)]
    spans = [[s, e, label] for s, e, label in spans if text[s:e] == text[s:e].strip()]
    Path("a.jsonl").write_text(lines([{"text": text, "label": spans}]))
    assert cli("convert", "a.jsonl", "-o", "b.jsonl").status == 0
    record = json.loads(Path("b.jsonl").read_bytes())
    assert record["text"] == text
    assert [[e["start"], e["end"], e["label"]] for e in record["entities"]] == spans
    with warnings.catch_warnings(action="ignore"):
        assert nerlab.read("a.jsonl") == nerlab.read("b.jsonl")


def test_convert_keeps_other_files(cli):
    for name in ("a.conll", "notes.txt"):
        Path(name).write_text(PLAIN, encoding="utf-8")
    for name in ("a.conll", "notes.txt", "a.xlsx"):
        assert cli("convert", "a.conll", "-o", name).status == 1
    assert Path("notes.txt").read_text(encoding="utf-8") == PLAIN


def test_answers_need_not_split_the_same_tokens(cli):
    for name, spans in {
        "a": [[0, 8, "X"], [11, 15, "X"]],
        "b": [[2, 9, "X"], [11, 15, "X"]],
    }.items():
        Path(name).write_text(lines([{"text": "McDonalds, Lima", "label": spans}]))
    assert json.loads(cli("evaluate", "a", "b", "--json").out)["f1"] == 0.5


def test_types_that_match_in_part_are_named_and_can_be_mapped(cli):
    Path("gold").write_text(PLAIN.replace("PER", "PERSON"), encoding="utf-8")
    Path("found").write_text(PLAIN, encoding="utf-8")
    assert "PERSON only in gold; PER only in the answers" in cli("evaluate", "gold", "found").err
    for option, support in {"--map=person=PER": 3, "--types=loc,ORG": 2}.items():
        result = cli("evaluate", "gold", "found", "--json", option)
        scores = json.loads(result.out)
        assert (scores["f1"], scores["support"], result.err) == (1, support, "")
    assert "neither side has DATE" in cli("evaluate", "gold", "found", "--types=DATE").err


@pytest.mark.skipif("NERLAB_CASES" not in os.environ, reason="NERLAB_CASES is not set")
def test_the_shared_cases(cli):
    folder = Path(os.environ["NERLAB_CASES"], "labelled")
    for file in (folder / "same").iterdir():
        scores = json.loads(cli("evaluate", folder / "same/clean.txt", file, "--json").out)
        assert (scores["f1"], scores["support"]) == (1, 4), file
    for file in (folder / "refused").iterdir():
        result = cli("stats", file)
        assert (result.status, f"{file}, line " in result.err) == (1, True)


def test_numbered_tokens_with_comments_and_one_word_sentences(tmp_path):
    rows = ["1\tThanks\tO\t-\t-\n", "1\tVince\tB-PER\t-\tann\n2\t-\tO\t-\t-\n3\tcall\tO\t-\t-\n"]
    (tmp_path / "f").write_text(f"# text = Thanks\n{rows[0]}\n# text = Vince -\n{rows[1]}")
    [document] = nerlab.read(tmp_path / "f")
    assert [s.words for s in document] == [("Thanks",), ("Vince", "-", "call")]
