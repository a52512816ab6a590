"""With tiny encoders of random weights, in the styles of BERT and of RoBERTa."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import nerlab
from nerlab.corpus.flat import flatten
from nerlab.corpus.types import sentences_of
from nerlab.models.transformer.windows import cut_into_pieces

transformers = pytest.importorskip("transformers")
checkpoints = pytest.importorskip("nerlab.models.checkpoints")
pretrained = pytest.importorskip("nerlab.models.transformer.pretrained")


def test_pieces_are_the_tokenizers_own(base, train):
    state = pretrained.state_for(
        *pretrained.open_pretrained(str(base), transformers.AutoModel), ["O"]
    )
    ours, marks = state.splitter, state.marks
    theirs = transformers.AutoTokenizer.from_pretrained(base)
    for sentence in sentences_of(train):
        pieces = cut_into_pieces(flatten([[sentence]]), ours, marks)
        expected = theirs(list(sentence.words), is_split_into_words=True)
        assert [*marks["opening"], *pieces.ids, *marks["closing"]] == expected["input_ids"]
        firsts = [expected.word_ids().index(word) - 1 for word in range(len(sentence.words))]
        assert np.flatnonzero(pieces.token >= 0).tolist() == firsts
    odd = nerlab.Sentence((theirs.sep_token, "\u200b", "x" * 5000))
    pieces = cut_into_pieces(flatten([[odd, odd], [odd]]), ours, marks)
    assert pieces.token[pieces.token >= 0].tolist() == list(range(9))
    assert pieces.ids.tolist().count(theirs.sep_token_id) == 1


def test_train_save_tag_and_evaluate(cli, base, sample, train):
    file = sample / "data/train.txt"
    shutil.copytree(base, "base")
    options = "--model", "transformer", "--base", "base", "--epochs", 30
    assert cli("train", file, *options, "--valid", file, "-o", "my.model").status == 0
    shutil.rmtree("base")
    assert [path.name for path in Path().iterdir()] == ["my.model"]
    f1 = json.loads(cli("evaluate", file, "--model", "my.model", "--json").out)["f1"]
    tagger = nerlab.load("my.model")
    assert tagger.validation["f1"] == f1 > 0.7
    text = " ".join(word for sentence in train[0] for word in sentence.words)
    long = tagger(f"{text} " * 40)  # far longer than a window
    assert long[-1].start > 39 * len(text)
    assert len(long) > 20 * len(tagger(text)) > 0
    assert tagger("") == []


def test_an_interrupted_run_resumes_to_the_same_weights(base, train, tmp_path, monkeypatch, capsys):
    def weights(documents):
        options = {"base": base, "epochs": 1, "checkpoint": tmp_path / "m", "progress": True}
        tagger = nerlab.train(documents, documents, "transformer", **options)
        return tagger.model.state_.weights

    whole, save, saves = weights(train), checkpoints.Checkpoint.save_if_due, []

    def save_then_stop(*arguments):
        saves.append(save(*arguments))
        if len(saves) == 7:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(checkpoints.Checkpoint, "save_if_due", save_then_stop)
    with pytest.raises(KeyboardInterrupt):
        weights(train)
    weights(train[1:])
    assert "Resuming" not in capsys.readouterr().err
    resumed = weights(train)
    assert " 7/" in capsys.readouterr().err.partition("Resuming")[2]
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)
    assert not list(tmp_path.iterdir())


def test_wrong_options_and_pickled_weights_are_refused(cli, base, sample):
    import torch

    def refusal(*options):
        done = cli("train", sample / "data/train.txt", "-o", "m", *options)
        assert done.status == 1
        return done.err.splitlines()[-1]

    shutil.copytree(base, "pickled")
    Path("pickled/model.safetensors").unlink()
    torch.save({}, "pickled/pytorch_model.bin")
    shutil.copytree(base, "damaged")
    Path("damaged/model.safetensors").write_bytes(b"cut")
    for folder in ("pickled", "damaged", "./no/such/folder"):
        assert "cannot open the pretrained" in refusal("--model", "transformer", "--base", folder)
    assert "from 1 to 100" in refusal("--model", "transformer", "--epochs", 0)
    assert "--base does not apply to --model crf" in refusal("--base", base)
