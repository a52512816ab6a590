import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from nerlab import read_conll
from nerlab.corpus.types import sentences_of
from nerlab.inference import streams

TEXT = (
    "“Zoë Marsh” left Peru.\n\n"
    "The minister then flew on from Chile to New\nYork for talks with the United Nations.\n"
)
COMMAND = [sys.executable, "-c", "from nerlab.cli.main import main; exit(main())", "tag"]


@pytest.fixture
def tag(cli):
    def call(data, *options):
        Path("in.txt").write_bytes(data)
        return cli("tag", "in.txt", *options)

    return call


def records(done):
    return [json.loads(line) for line in done.out.splitlines()]


def test_a_record_is_a_line_or_a_wrapped_sentence(tag):
    first, second = records(tag(TEXT.encode()))
    assert (first["line"], second["line"], second["file"]) == (1, 3, "in.txt")
    assert list(first["entities"][0]) == ["start", "end", "text", "label", "confidence"]
    spans = [second["text"][e["start"] : e["end"]] for e in second["entities"]]
    assert spans == ["Chile", "New\nYork", "United Nations"]
    assert [r["text"] for r in records(tag(TEXT.encode(), "--lines"))] == TEXT.splitlines()


@pytest.mark.parametrize("options", [[], ["--lines"], ["--format", "conll"]])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_however_it_was_saved(tag, options, encoding, newline):
    saved = TEXT.replace("\n", newline).encode(encoding)
    assert tag(saved, *options).out == tag(TEXT.encode(), *options).out != ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pieces_join_up(tag, monkeypatch, encoding):
    monkeypatch.setattr(streams, "PIECE_CHARACTERS", 131)
    found = records(tag((f"{TEXT}\n" * 20).encode(encoding)))
    assert [record["line"] for record in found] == [n + k for n in range(0, 100, 5) for k in (1, 3)]
    assert {record["text"] for record in found} == set(TEXT.strip().split("\n\n"))
    assert "line 2: over 131 characters" in tag(b"a\n" + b"b" * 200, "--lines").err


@pytest.mark.parametrize("options", [[], ["--lines"]])
def test_a_record_says_where_it_starts(tag, monkeypatch, options):
    monkeypatch.setattr(streams, "PIECE_CHARACTERS", 131)
    text = f"{TEXT}\n{'She left Peru. ' * (3 if options else 30)}\n{TEXT}"
    found = records(tag(text.encode(), *options))
    for record in found:
        assert text.startswith(record["text"], record["start"])
        line = "\n".join(text.split("\n")[record["line"] - 1 :])
        assert line.startswith(record["text"], record["column"])
    assert any(record["column"] for record in found) == (not options)


@pytest.mark.parametrize("options", [[], ["--lines"]])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_output_only_adds_marks(tag, options, line_end):
    text = f"\n  {TEXT}\n\n\f\tIt ends in Peru".replace("\n", line_end)
    marked = tag(text.encode(), "--format", "text", *options).out
    assert marked.endswith("[Peru LOC]")
    assert re.sub(r"\[| (PER|ORG|LOC|MISC)\]", "", marked) == text


@pytest.mark.parametrize("options", [[], ["--lines"]])
def test_a_stray_byte_changes_no_other_letter(tag, options):
    found = records(tag("José left.\n".encode() + b"It cost \x80900.", *options))
    assert [record["text"] for record in found] == ["José left.", "It cost €900."]


def test_conll_output_reads_back(tag):
    Path("out.txt").write_text(tag(TEXT.encode(), "--format", "conll").out, encoding="utf-8")
    names = [s.text(e) for s in sentences_of(read_conll("out.txt")) for e in s.entities]
    assert names == ["Zoë Marsh", "Peru", "Chile", "New York", "United Nations"]


def test_html_output_is_one_escaped_page(tag):
    page = BeautifulSoup(tag(f"<i>{TEXT}".encode(), "--format", "html").out, "html.parser")
    assert not page.find("i")
    assert ".\n\nThe minister" in page.text
    assert page.select("meta[name=viewport]")
    both = BeautifulSoup(tag(b"Peru", "in.txt", "--format", "html").out, "html.parser")
    assert [heading.text for heading in both.select("h2")] == ["in.txt"] * 2
    assert "Peru LOC" in [mark.text for mark in page.find_all("mark")]


def test_bad_input_gets_one_line(tag, cli):
    for form in ("jsonl", "text", "html", "conll"):
        assert vars(tag(b"", "--format", form)) == {"status": 0, "out": "", "err": ""}
    for options in ([], ["--lines"]):
        assert [r["text"] for r in records(tag(b"She left Peru.\n\0", *options))] == [
            "She left Peru."
        ]
    assert "in.txt, line 2: not plain text" in tag(b"%PDF\n\0\1").err
    assert "not utf-16" in tag("Peru".encode("utf-16")[:-1]).err
    missing = cli("tag", "in.txt", "gone.txt")
    assert (missing.status, len(records(missing))) == (1, 1)
    assert "gone.txt: No such file" in missing.err


def test_lines_are_answered_as_they_arrive_and_a_closed_pipe_is_quiet():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "--lines"], bufsize=0, **pipes) as run:
        run.stdin.write(b"She left Peru.\n")
        assert json.loads(run.stdout.readline())["entities"][0]["text"] == "Peru"
        run.stdout.close()
        run.stdin.write(b"She left Chile.\n")
        assert run.stderr.read() == b""


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    screen, terminal = os.openpty()
    subprocess.run(COMMAND, input=b"She left Peru.", stdout=terminal, check=True)
    assert os.read(screen, 1000).startswith(b"She left \x1b[1;32m[Peru LOC]\x1b[0m.")
    os.close(screen)
    os.close(terminal)
