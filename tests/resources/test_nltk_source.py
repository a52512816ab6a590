"""NLTK's downloader refuses loopback servers, so a stand-in takes its place."""

from pathlib import Path

import pytest

from nerlab.errors import DataUnavailable
from nerlab.resources.nltk_source import NLTK_PACKAGES, find_nltk_data


def test_what_is_missing_is_fetched_once_or_explained(tmp_path, monkeypatch):
    def cut_off(package, folder, **_):
        Path(folder, NLTK_PACKAGES[package]).mkdir(parents=True)
        return False

    monkeypatch.setattr("nltk.download", cut_off)
    with pytest.raises(DataUnavailable, match="could not fetch averaged.* Do without."):
        find_nltk_data(tmp_path, "Do without.")

    asked = []

    def download(package, folder, **_):
        asked.append(package)
        Path(folder, NLTK_PACKAGES[package]).mkdir(parents=True)
        return True

    monkeypatch.setattr("nltk.download", download)
    assert find_nltk_data(tmp_path) == find_nltk_data(tmp_path) == str(tmp_path / "nltk_data")
    assert asked == list(NLTK_PACKAGES)
