"""NLTK's downloader refuses loopback servers, so a stand-in takes its place."""

import os
from pathlib import Path

import nltk
import pytest

from nerlab.errors import DataUnavailable
from nerlab.resources import download
from nerlab.resources.nltk_source import find_nltk_data


def test_it_is_fetched_once_readable_under_any_umask_or_explained(tmp_path, monkeypatch):
    faults = ["Error loading it: HTTP Error 503: Busy", "Error loading it: a proxy is set"]

    def fetch(package, folder, **_):
        Path(folder, "corpora", package).mkdir(parents=True)
        Path(folder, "corpora", package, "english").write_text("the")
        if faults:
            raise ValueError(faults.pop(0))

    monkeypatch.setattr("nltk.download", fetch)
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setattr(download, "RETRY_WAITS", (0,))
    usual = os.umask(0o002)
    try:
        with pytest.raises(DataUnavailable, match="NLTK's mine.*a proxy is set. Put it at"):
            find_nltk_data("corpora/mine", tmp_path)
        assert not (tmp_path / "nltk_data/corpora/mine").exists()
        find_nltk_data("corpora/mine", tmp_path)
    finally:
        os.umask(usual)
    monkeypatch.delattr("nltk.download")
    find_nltk_data("corpora/mine", tmp_path)
    assert nltk.data.find("corpora/mine/english").open().read() == b"the"
