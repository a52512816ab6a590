import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from nerlab import load
from nerlab.corpus.flat import flatten
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.counts import span_scores
from nerlab.features.templates import TokenFeatures
from nerlab.models.augmentation import name_pools, with_swaps
from nerlab.models.distilled.inputs import read_inputs
from nerlab.models.distilled.layers import tag_scores
from nerlab.models.distilled.model import DistillationConfig, Student, pack_codes, unpack_codes
from nerlab.resources.vectors import Vectors
from nerlab.training.teacher_labels import label
from nerlab.training.training import fit_tagger
from nerlab.training.unlabelled import news_passages, wiki_passages

VECTORS = Vectors(["the", "peru"], np.eye(2, dtype=np.float32))


def test_codes_come_back_to_the_nearest_level():
    codes = np.random.default_rng(0).uniform(-1, 1, (200, 12))
    assert np.abs(unpack_codes(pack_codes(codes)) - codes).max() <= 1 / 15 + 1e-6


def test_swaps_keep_a_name_the_same_throughout_its_story(train):
    pools, rng, changed = name_pools(train), random.Random(0), 0
    for document in train:
        swapped = with_swaps(document, pools, rng)
        assert [s.entities for s in swapped] == [s.entities for s in document]
        old, new = ([w for s in d for w in s.words] for d in (document, swapped))
        assert len(set(zip(old, new, strict=True))) == len(set(old))
        changed += old != new
    assert changed


def test_passages_are_clean_prose(tmp_path):
    prose = "The firm said in a statement that it would open a second works near Lima next year."
    page = f'{prose[:-1]} for &lt;a href=\\"x\\"&gt;AT&amp;amp;T&lt;/a&gt; there.'
    (tmp_path / "p.json").write_text(f'{{"title": "T", "text": "{page}\\nSee also"}}')
    [passage] = wiki_passages(tmp_path / "p.json", random.Random(0))
    assert passage == f"{prose[:-1]} for AT&T there."
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        for number in (1, 2):
            wrapped = prose.replace(" would", "\n  would")
            archive.writestr(f"test/{number}", "ACME &lt;ACM> GROWS" + f"\n      {wrapped}" * 3)
    [passage] = news_passages(tmp_path / "r.zip", random.Random(0))
    assert passage == "ACME GROWS\n" + f"\n{prose}" * 3


def test_labels_are_kept_for_the_same_teacher_and_text_only(bundled, tmp_path, monkeypatch):
    teacher, texts = bundled.model, ["She left Peru. It rained.", "Ask Tom Hardy."]
    first, second = label(texts, teacher, tmp_path)
    assert [s.entities for s in first.document] == [((2, 3, "LOC"),), ()]
    tags = np.array(teacher.state_.tags)[second.targets.argmax(axis=1)]
    assert tags.tolist() == ["O", "B-PER", "E-PER", "O"]
    monkeypatch.setattr(teacher, "scores", None)
    assert label(texts, teacher, tmp_path)[0].document == first.document
    with pytest.raises(TypeError):
        label(texts[:1], teacher, tmp_path)


def test_numpy_scores_as_pytorch_does(lexicon, train):
    torch = pytest.importorskip("torch")
    from nerlab.models.distilled.trainer import (
        TABLE_STEPS,
        TorchNetwork,
        frequent_spellings,
        lexicon_vectors,
    )

    torch.manual_seed(0)
    spellings = frequent_spellings(train, lexicon, 2)
    network = TorchNetwork(len(spellings), 2, 5, dropout=0.0)
    network.table.data = torch.randint(-20, 20, network.table.shape) / TABLE_STEPS
    weights = network.export(
        ["O"] * 5, np.zeros((5, 5)), spellings, lexicon_vectors(lexicon, VECTORS)
    )
    for documents in (train[:1], train * 3):  # the second is enough for the compiled loop
        inputs = read_inputs(TokenFeatures(flatten(documents), lexicon), spellings)
        codes = np.random.default_rng(0).uniform(-1, 1, (len(inputs.word_rows), 12)).astype("f")
        ours = tag_scores(inputs, codes, weights)
        theirs = tag_scores(inputs, torch.from_numpy(codes), network).detach().numpy()
        assert ours == pytest.approx(theirs, abs=1e-4)
    with pytest.raises(ValueError, match="do not fit"):
        replace(weights, spellings=spellings[1:])


def test_a_student_learns_from_a_teacher(bundled, train, valid, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "vectors.txt").write_text("the 1 0\nperu 0 1\n")
    student = Student(
        teacher_examples=label(
            [" ".join(s.words) for s in sentences_of(train)], bundled.model, tmp_path
        ),
        teacher_tags=bundled.model.state_.tags,
        vectors=str(tmp_path / "vectors.txt"),
        config=DistillationConfig(epochs=25, batch_tokens=100),
    )
    fit_tagger(student, [], valid).save(tmp_path / "student.model")
    assert span_scores(valid, load(tmp_path / "student.model").predict(valid))["f1"] > 0.6
