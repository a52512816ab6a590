"""Other people's token classifiers, as tiny ones of random weights."""

import json
from pathlib import Path

import numpy as np
import pytest

import nerlab
from nerlab.corpus.flat import flatten
from nerlab.corpus.types import sentences_of
from nerlab.decoding.transitions import legal_transitions
from nerlab.inference.tagger import is_hub_model

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
hub = pytest.importorskip("nerlab.models.transformer.hub")
TAGS = ["b-drug", "i-drug", "O", "B-Dose", "I-Dose"]


def classifier(base, folder, tags=TAGS):
    transformers.set_seed(0)
    auto = transformers.AutoModelForTokenClassification
    model = auto.from_pretrained(base, id2label=dict(enumerate(tags)))
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return model.eval()


def test_scores_are_those_of_transformers(base, train, tmp_path, monkeypatch):
    monkeypatch.setattr("nerlab.models.transformer.network.has_bfloat16", lambda: False)
    theirs, tokenizer = classifier(base, tmp_path), transformers.AutoTokenizer.from_pretrained(base)
    ours, sentences = nerlab.load(tmp_path).model, sentences_of(train)[:3]
    scores, expected = ours.scores(flatten([sentences])), []
    for sentence in sentences:
        cut = tokenizer(list(sentence.words), is_split_into_words=True, return_tensors="pt")
        firsts = [cut.word_ids().index(word) for word in range(len(sentence.words))]
        expected += theirs(**cut).logits[0, firsts].log_softmax(-1)[:, TAGS.index("O")].tolist()
    assert scores[:, ours.state_.tags.index("O")] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "answer",
    ["O B-X I-X O B-X", "O I-X I-X O I-X", "O X X O X", "o b-X l-X o u-X", "0 B_X E_X 0 S_X"],
)
def test_every_scheme_gives_the_same_entities(answer):
    own = sorted({*answer.split()})
    tags, matrix = hub.tag_conversion(own)
    scores = np.log((np.equal.outer(answer.split(), own) + 1e-4) @ matrix + 1e-12)
    chain = hub.HubWeights(tags, legal_transitions(tags), {}, None, {}, 0, {})
    assert [tags[n] for n in chain.best_path(scores, np.array([0, 5]))][:4] == [
        "O",
        "B-X",
        "E-X",
        "O",
    ]


def test_tag_evaluate_save_and_distil(cli, base, train):
    classifier(base, "theirs")
    Path("in.txt").write_text("\n".join(" ".join(s.words) for s in sentences_of(train)[:3]))
    tagged = cli("tag", "in.txt", "--model", "theirs").out
    assert {e["label"] for r in tagged.splitlines() for e in json.loads(r)["entities"]} & {
        "drug",
        "Dose",
    }
    nerlab.load("theirs").save("copy.model")
    assert cli("tag", "in.txt", "--model", "copy.model").out == tagged
    Path("gold.txt").write_text(cli("tag", "in.txt", "--model", "theirs", "--format", "conll").out)
    assert json.loads(cli("evaluate", "gold.txt", "--model", "theirs", "--json").out)["f1"] == 1
    assert cli("distil", "theirs", "in.txt", "-o", "fast.model").status == 0
    assert nerlab.load("fast.model").labels == ["Dose", "drug"]


def test_pickles_and_other_tasks_are_refused(cli, base):
    classifier(base, "moods", ["sad", "glad"])
    assert "does not find entities" in cli("tag", "--model", "moods").err
    torch.save(classifier(base, "pickled").state_dict(), "pickled/pytorch_model.bin")
    Path("pickled/model.safetensors").unlink()
    assert "cannot open the pretrained" in cli("tag", "--model", "pickled").err


def test_a_mistyped_file_is_not_sought_on_the_hub(cli):
    Path("models").mkdir()
    names = [
        "dslim/bert-base-NER",
        "models/lost",
        "old/my.model",
        "lost",
        "a/b/c",
        "/a/b",
        "models",
    ]
    assert [name for name in names if is_hub_model(Path(name))] == names[:1]
