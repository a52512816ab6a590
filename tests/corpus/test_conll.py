import json

import pytest

from nerlab import InputError, Sentence, read_conll
from nerlab.corpus.formats import reading

CLEAN = """-DOCSTART- -X- -X- O

Renée NNP B-NP B-PER
Holt NNP I-NP I-PER
" " O O

# # B-NP O
NA NNP I-NP B-ORG

-DOCSTART- -X- -X- O

10\u00a0000 CD B-NP O
"""
EXPECTED = [
    [
        Sentence(
            ("Renée", "Holt", '"'), ("NNP", "NNP", '"'), ("B-NP", "I-NP", "O"), ((0, 2, "PER"),)
        ),
        Sentence(("#", "NA"), ("#", "NNP"), ("B-NP", "I-NP"), ((1, 2, "ORG"),)),
    ],
    [Sentence(("10\u00a0000",), ("CD",), ("B-NP",))],
]
FORMS = {
    "clean": CLEAN.encode(),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    **{repr(end): CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "\r\r\n", " \t\n")},
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "aligned": CLEAN.replace(" ", "   ").encode(),
    "more empty rows": CLEAN.replace("\n\n", "\n\n\n\n").encode(),
    "no row after docstart": CLEAN.replace("-X- O\n\n", "-X- O\n").strip().encode(),
    "joined files": CLEAN.replace("-DOC", "\ufeff-DOC").encode(),
    "iob1": CLEAN.replace("B-PER", "I-PER").replace("B-ORG", "I-ORG").encode(),
    "letter case": CLEAN.replace("B-PER", "b-per").replace(" O\n", " o\n").encode(),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        (tmp_path / "a.txt").write_bytes(content)
        return read_conll(tmp_path / "a.txt")

    return write_and_read


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_read_alike(read, form):
    assert read(FORMS[form]) == EXPECTED


def test_two_columns_and_own_labels(read):
    [[sentence]] = read(b"Dune B-creative-work\nII I-Creative-Work\n")
    assert sentence == Sentence(("Dune", "II"), (), (), ((0, 2, "creative-work"),))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.txt: the file is empty"),
        ("-DOCSTART- O\n\n", "a.txt: the file is empty"),
        (CLEAN.replace("I-PER", "Q-PER"), "a.txt, line 4: 'Q-PER' is not an entity tag"),
        (CLEAN.replace("I-PER", "I-"), "line 4: 'I-' is not"),
        (CLEAN.replace("Renée NNP B-NP", "Renée"), "line 3: expected 4 columns"),
        ("one\nword\n", "line 1: expected 2 columns"),
    ],
)
def test_faults_name_file_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content.encode())


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN.encode())


def test_stats_command(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(FORMS["clean"])
    counts = json.loads(cli("stats", "a.txt", "--json").out)
    assert [counts[key] for key in ("documents", "sentences", "tokens", "entities")] == [2, 3, 6, 2]
    assert counts["types"] == {"ORG": 1, "PER": 1}
    missing = cli("stats", "b.txt")
    assert (missing.status, missing.err) == (1, "nerlab: b.txt: No such file or directory\n")
