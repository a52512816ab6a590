import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import nerlab
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import sentences_of
from nerlab.models import model_file, registry
from nerlab.models.augmentation import typo_copies
from nerlab.models.base import Model
from nerlab.models.baselines.counting import MostFrequentTag
from nerlab.models.tweets.model import TweetModel

DRUGS = ["aspirin", "folic acid", "ibuprofen", "cod liver oil"]
SCHEMES = {
    "IOB2": lambda tags: tags["BIO"],
    "IO": lambda tags: tags["IO"],
    "bare": lambda tags: [tag[2:] or tag for tag in tags["IO"]],
    "BIOES": lambda tags: tags["BIOES"],
    "BILOU": lambda tags: [t.replace("E-", "L-").replace("S-", "U-") for t in tags["BIOES"]],
}


def write_notes(path, scheme="IOB2", count=60):
    rng, lines = random.Random(0), []
    for _ in range(count):
        drug = rng.choice(DRUGS).split()
        words = ["Take", *drug, "with", str(rng.randrange(1, 99)), "ml", "."]
        entities = [(1, 1 + len(drug), "Drug"), (len(words) - 3, len(words) - 1, "dose-size")]
        tags = {
            name: entities_to_tags(entities, len(words), name) for name in ("IO", "BIO", "BIOES")
        }
        lines += [f"{w}\t{t}" for w, t in zip(words, SCHEMES[scheme](tags), strict=True)] + [""]
    Path(path).write_text("\n".join(lines))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_gives_the_same_documents(tmp_path, scheme):
    write_notes(tmp_path / "a", scheme)
    write_notes(tmp_path / "b")
    assert nerlab.read_conll(tmp_path / "a") == nerlab.read_conll(tmp_path / "b")


@pytest.mark.parametrize(
    "kind", ["crf", "most-frequent", "hmm", "window-lr", "window-mlp", "token"]
)
def test_train_save_tag_and_evaluate(cli, kind, request):
    if kind == "token":
        request.getfixturevalue("real_data")
    write_notes("notes.txt")
    words = sorted({word for drug in DRUGS for word in drug.split()} | {"take", "with", "ml", "."})
    rows = (" ".join(map(str, [w, *row])) for w, row in zip(words, np.eye(11), strict=True))
    Path("vectors.txt").write_text("\n".join(rows))
    vectors = ["--vectors", "vectors.txt"] * kind.startswith("window")
    done = cli("train", "notes.txt", "--model", kind, *vectors, "-o", "my.model")
    assert "held-out tenth" in done.out
    assert "Training on" in done.err
    Path("vectors.txt").unlink()
    assert json.loads(cli("evaluate", "notes.txt", "--model", "my.model", "--json").out)["f1"] > 0.9
    tagger = nerlab.load("my.model")
    assert tagger.labels == ["Drug", "dose-size"]
    assert tagger("Take folic acid with 5 ml.")[0][:4] == (5, 15, "folic acid", "Drug")
    assert tagger("") == []


def test_a_seed_gives_one_model_and_tiny_data_trains(train, tmp_path):
    tiny = [sentences_of(train)[:5]]
    first, second = (nerlab.train(tiny) for _ in range(2))
    assert first.validation is None
    assert first.predict(tiny) == [list(s.entities) for s in tiny[0]]
    first.save(tmp_path / "m")
    text = " ".join(sentences_of(train)[3].words)
    assert first(text) == second(text) == nerlab.load(tmp_path / "m")(text) != []


def test_augmenting_keeps_the_labels_on_their_names(train):
    def names(documents):
        return [(s.text(e), e.label) for s in sentences_of(documents) for e in s.entities]

    copies = typo_copies(train, seed=0)
    assert [s.entities for s in sentences_of(copies)] == [
        s.entities for s in sentences_of(train[1::3])
    ]
    assert names(copies) != names(train[1::3])


def test_training_refuses_before_it_starts(cli, monkeypatch):
    write_notes("notes.txt")
    before = Path("notes.txt").read_bytes()
    assert "is not a model" in cli("train", "notes.txt", "-o", "notes.txt").err
    assert Path("notes.txt").read_bytes() == before
    assert "cannot write" in cli("train", "notes.txt", "-o", "notes.txt/m").err
    Path("none.txt").write_text("a O\n")
    assert "no entities" in cli("train", "none.txt", "-o", "m").err
    Path("many.txt").write_text("".join(f"a B-T{n}\n" for n in range(101)))
    assert "101 types" in cli("train", "many.txt", "-o", "m").err
    monkeypatch.setattr(Model, "max_training_tokens", 10)
    assert "limit of 10 tokens" in cli("train", "notes.txt", "-o", "m").err
    monkeypatch.setattr(TweetModel, "max_training_tokens", 9)
    assert "limit of 9 tokens" in cli("train", "notes.txt", "--model", "tweets", "-o", "m").err


def test_validation_types_match_in_any_case_or_are_refused(cli):
    write_notes("notes.txt")
    Path("valid.txt").write_text(Path("notes.txt").read_text().replace("-Drug", "-DRUG"))
    arguments = ["train", "notes.txt", "--model", "hmm", "--valid", "valid.txt", "-o", "m"]
    assert cli(*arguments).status == 0
    assert nerlab.load("m").validation["f1"] == 1
    Path("valid.txt").write_text("Peru B-LOC\n")
    assert "no entity of the types Drug, dose-size" in cli(*arguments).err


def test_arrays_that_do_not_fit_are_refused(tmp_path):
    content = model_file.read_model(Path(__file__).parents[1] / "tagging/format_1/crf.model")
    content["models"]["cased"]["weight_tags"][0] = 999
    model_file.write_model(content, tmp_path / "m")
    with pytest.raises(nerlab.InputError, match="do not fit"):
        nerlab.load(tmp_path / "m")


def test_a_damaged_or_foreign_file_is_refused(train, tmp_path, monkeypatch):
    path = tmp_path / "m"
    nerlab.train(train, kind="hmm").save(path)
    whole, mark = path.read_bytes(), len(model_file.MARK)
    model_file.write_model({"kind": "other"}, path)
    faults = {
        path.read_bytes(): "not a model that this nerlab knows",
        b"": "not a nerlab model",
        pickle.dumps({"kind": "crf"}): "not a nerlab model",
        whole[: mark + 2]: "cut off",
        whole[:-1]: "cut off",
        whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]: "damaged",
        whole[:mark] + b"\3" + whole[mark + 1 :]: "format 3, which needs a newer",
    }
    for content, message in faults.items():
        path.write_bytes(content)
        with pytest.raises(nerlab.InputError, match=message):
            nerlab.load(path)
    packed = Path(__file__).parents[1] / "tagging/format_1/hmm.model"
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", packed.stat().st_size + 1)
    with pytest.raises(nerlab.InputError, match="limit"):
        nerlab.load(packed)


def test_an_option_of_another_kind_is_an_error(train):
    with pytest.raises(nerlab.InputError, match="'epochs' does not apply to the crf model"):
        nerlab.train(train, epochs=3)


def test_a_new_kind_needs_only_its_class_and_its_line(train, tmp_path, monkeypatch):
    kind = type("Mine", (MostFrequentTag,), {"__module__": "nerlab"})
    monkeypatch.setattr(nerlab, "Mine", kind, raising=False)
    monkeypatch.setitem(registry.KINDS, "mine", "nerlab:Mine")
    monkeypatch.setattr("nerlab.training.training.TRAINABLE_KINDS", ["mine"])
    nerlab.train(train, kind="mine").save(tmp_path / "m")
    assert type(nerlab.load(tmp_path / "m").model) is kind
