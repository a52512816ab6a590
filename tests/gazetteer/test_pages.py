import bz2
import gzip
import html
import json
import random
import zipfile

import pytest
from bs4 import BeautifulSoup

from nerlab.gazetteer.harvest import count_phrases
from nerlab.gazetteer.links import LINK, clean_phrase
from nerlab.resources import page_files

TEXT = (
    'Near <a href="Malm%C3%B6%23Port">Malmö</a>, <a href="P%26O">P&amp;O</a> ships '
    '<a href="timber">timber</a> since <a href="1921">1921</a>.\nSee <a href="%23Top">The Top</a>, '
    '<a href="https%3A//example.org">Their Site</a>, <a href="File%3Aa.png">A Picture</a> and '
    '<a href="Malm%C3%B6">Malmö</a>.'
)
ESCAPED = html.escape(TEXT, quote=False)
PAGE = {"id": "1", "title": "Sound Ferry (ship)", "text": ESCAPED}
LINE = json.dumps(PAGE, ensure_ascii=False) + "\n"
REDIRECT = json.dumps({"title": "Sound Fery", "text": ""}) + "\n"
DOC = '<doc id="1" url="u" title="Sound Ferry">\nSound Ferry\n\n{}\n</doc>\n'
FORMS = {
    "AA/wiki_00": (REDIRECT + "\n" + LINE).encode(),
    "a.jsonl.gz": gzip.compress(LINE.encode()),
    "AA/b/wiki_00.BZ2": bz2.compress(LINE.encode()),
    "utf16.jsonl": LINE.encode("utf-16"),
    "windows.jsonl": LINE.replace("\n", "\r\n").encode("cp1252"),
    "spread.json": json.dumps(PAGE | {"text": TEXT}, indent=2).encode("utf-8-sig"),
    "list.json": json.dumps([PAGE], indent=2).encode(),
    "doc_plain": DOC.format(TEXT).encode(),
    "doc_escaped": (DOC.format("").replace("Ferry", "Fery") + DOC.format(ESCAPED)).encode(),
    "page.html": f"<html><title>Sound Ferry</title><p>{TEXT}</p></html>".encode(),
    "saved.html": (
        "<!DOCTYPE html>\n<title>Sound Ferry - Wikipedia</title><a href='/wiki/Main'>Main Page</a>"
        "<div id='mw-content-text'><A class=x HREF='/wiki/Malm'><i>Malmö</i></A>"
        "<a href='https://en.wikipedia.org/wiki/PO'>P&amp;O</a><a href='/w/edit'>Edit</a></div>"
    ).encode(),
}


def folder_with(tmp_path, name, content):
    path = tmp_path / "pages" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    (tmp_path / "pages/README.md").write_text("Not a page.")
    return tmp_path / "pages"


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("zipped", [False, True])
def test_every_form_gives_the_same_gazetteer(cli, tmp_path, name, zipped):
    source = folder_with(tmp_path, name, FORMS[name])
    if zipped:
        source = tmp_path / "pages.zip"
        with zipfile.ZipFile(source, "w") as archive:
            archive.writestr(f"pages/{name}", FORMS[name])
            archive.writestr("__MACOSX/pages/._x", b"\0\5")
    assert cli("gazetteer", source, "-o", "out.txt").status == 0
    assert (tmp_path / "out.txt").read_bytes().decode() == "Malmö\nP&O\nSound Ferry\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a", (LINE + "\n" + LINE[:30]).encode(), "a, line 3: not valid JSON"),
        ("a", b'{\n\n"title": "x"\n"text": ""}', "a, line 4: not valid JSON"),
        ("a", b'{"title": "x"}', 'a, line 1: a page needs a "title" and a "text"'),
        ("a", DOC.format(TEXT)[:-8].encode(), "a, line 1: this <doc> is never closed"),
        ("a", b"just words", "a, line 1: expected a page"),
        ("a.gz", gzip.compress(LINE.encode())[:-20], "a.gz: cannot be read"),
        ("a.zip", b"PK", "a.zip: not a whole zip"),
        ("a", DOC.format("No links.").encode(), "--links"),
    ],
)
def test_faults_are_explained_and_keep_the_old_output(
    cli, sample, tmp_path, name, content, message
):
    assert cli("gazetteer", sample / "wiki_pages", "-o", "out.txt").status == 0
    old = (tmp_path / "out.txt").read_text()
    done = cli("gazetteer", folder_with(tmp_path, name, content), "-o", "out.txt")
    assert done.status == 1
    assert message in done.err
    assert (tmp_path / "out.txt").read_text() == old


def test_pages_are_whole_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(page_files, "BLOCK_BYTES", 50)
    (tmp_path / "a").write_bytes((DOC.format(ESCAPED) * 7).encode())
    pages, phrases = count_phrases([tmp_path / "a"])
    assert (pages, phrases.total() - pages, phrases["Malmö"]) == (7, 35, 14)


def test_a_page_saved_by_a_browser_has_a_folder_of_pictures(cli, tmp_path):
    folder = folder_with(tmp_path, "saved.html", FORMS["saved.html"])
    (folder / "saved_files").mkdir()
    (folder / "saved_files/logo.png").write_bytes(b"\x89PNG")
    assert "3 names from 1 pages" in cli("gazetteer", folder, "-o", "out.txt").out


def test_regex_agrees_with_beautifulsoup():
    rng = random.Random(0)
    words = ["Ana", "B&amp;Q", "é", "a", "1", "<i>It</i>", "O'Neil", "-"]
    for _ in range(300):
        anchors = [" ".join(rng.choices(words, k=3)) for _ in range(rng.randint(0, 4))]
        text = " and ".join(f'<a href="T{i}">{anchor}</a>' for i, anchor in enumerate(anchors))
        expected = [a.get_text() for a in BeautifulSoup(text, "html.parser").find_all("a")]
        assert [clean_phrase(anchor) for anchor in LINK.findall(text)] == expected


def test_an_unclosed_link_does_not_swallow_the_next():
    assert LINK.findall('<a href="A">lost <a href="B">Found</a>') == ["Found"]


def test_no_break_spaces_in_a_doc_hide_no_link(tmp_path):
    page = '<doc id="1" title="Peru">\n<a\xa0href="Lima">Old\xa0Lima</a>\n</doc>'
    (tmp_path / "wiki_00").write_text(page, encoding="utf-8")
    assert count_phrases(tmp_path.iterdir())[1] == {"Peru": 1, "Old Lima": 1}
