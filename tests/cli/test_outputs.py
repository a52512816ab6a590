"""The one rule by which commands replace files, and how files are written."""

import os
import shutil
import stat
import threading
from pathlib import Path

import pytest

from nerlab.files import decode, write_file


@pytest.fixture(params=["gazetteer", "train", "evaluate"])
def job(request, sample):
    return {
        "gazetteer": ["gazetteer", sample / "wiki_pages", "-o"],
        "train": ["train", sample / "data/train.txt", "--model", "hmm", "-o"],
        "evaluate": ["evaluate", sample / "data/test.txt", "--report"],
    }[request.param]


def test_only_an_earlier_result_is_replaced(cli, job):
    assert [cli(*job, "result").status for _ in range(2)] == [0, 0]
    Path("notes.txt").write_text("Anna\nTom\n")
    assert "so it stays" in cli(*job, "notes.txt").err
    assert Path("notes.txt").read_text() == "Anna\nTom\n"


def test_an_input_or_an_edited_result_stays(cli, sample):
    shutil.copy(sample / "wiki_pages/wiki_00.jsonl", "my.jsonl")
    Path("link").symlink_to("my.jsonl")
    assert "also an input" in cli("gazetteer", "my.jsonl", "-o", "link").err
    assert cli("gazetteer", "my.jsonl", "-o", "names.txt").status == 0
    with Path("names.txt").open("a") as names:
        names.write("Zzz\n")
    assert "so it stays" in cli("gazetteer", "my.jsonl", "-o", "names.txt").err


def test_writing_keeps_permissions_links_and_pipes(tmp_path):
    private, link, pipe, read = tmp_path / "private", tmp_path / "link", tmp_path / "pipe", []
    private.touch(0o600)
    link.symlink_to(private)
    write_file(link, b"new")
    assert (link.is_symlink(), private.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    os.mkfifo(pipe)
    (reader := threading.Thread(target=lambda: read.append(pipe.read_bytes()))).start()
    write_file(pipe, b"through")
    reader.join()
    assert (read, pipe.is_fifo()) == ([b"through"], True)


def test_a_bad_byte_changes_nothing_but_itself():
    assert (
        decode("José ".encode() + b"\x80900 \x81 " + "Zoë".encode()[:-1]) == "José €900 \ufffd ZoÃ"
    )
