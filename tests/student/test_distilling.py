import random
import zipfile

import numpy as np
import pytest

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import sentences_of
from nerlab.distilling.labelling import label
from nerlab.distilling.swapping import name_pools, with_swaps
from nerlab.distilling.unlabelled import news_passages, wiki_passages
from nerlab.evaluation.counts import span_scores
from nerlab.features.templates import Evidence
from nerlab.resources.vectors import Vectors
from nerlab.student.inputs import read_inputs
from nerlab.student.layers import tag_scores
from nerlab.student.model import Student, pack_codes, unpack_codes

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
    teacher, texts = bundled.finder.models["cased"], ["She left Peru. It rained.", "Ask Tom Hardy."]
    first, second = label(texts, teacher, tmp_path)
    assert [s.entities for s in first.document] == [((2, 3, "LOC"),), ()]
    tags = np.array(teacher.learned["tags"])[second.targets.argmax(axis=1)]
    assert tags.tolist() == ["O", "B-PER", "E-PER", "O"]
    monkeypatch.setattr(teacher, "scores", None)
    assert label(texts, teacher, tmp_path)[0].document == first.document
    with pytest.raises(TypeError):
        label(texts[:1], teacher, tmp_path)


def test_numpy_scores_as_pytorch_does(lexicon, train):
    torch = pytest.importorskip("torch")
    from nerlab.distilling.learner import TABLE_STEPS, Learner
    from nerlab.distilling.teaching import frequent_spellings, lexicon_vectors

    torch.manual_seed(0)
    spellings = frequent_spellings(train, lexicon, 2)
    learner = Learner(len(spellings), 2, 5, dropout=0.0)
    learner.table.data = torch.randint(-20, 20, learner.table.shape) / TABLE_STEPS
    learned = learner.frozen(lexicon_vectors(lexicon, VECTORS)) | {"tags": ["O"] * 5}
    for documents in (train[:1], train * 3):  # the second is enough for the compiled loop
        inputs = read_inputs(Evidence(flatten(documents), lexicon), spellings)
        codes = np.random.default_rng(0).uniform(-1, 1, (len(inputs.word_rows), 12)).astype("f")
        ours = tag_scores(
            inputs, codes, Student(lexicon, learned=learned | {"spellings": spellings})
        )
        theirs = tag_scores(inputs, torch.from_numpy(codes), learner).detach().numpy()
        assert ours == pytest.approx(theirs, abs=1e-4)
    with pytest.raises(ValueError, match="do not fit"):
        Student(lexicon, learned=learned | {"spellings": spellings[1:]})


def test_a_student_learns_from_a_teacher(bundled, lexicon, train, valid, tmp_path):
    pytest.importorskip("torch")
    from nerlab.distilling.teaching import Recipe, train_student

    teacher = bundled.finder.models["cased"]
    lessons = label([" ".join(s.words) for s in sentences_of(train)], teacher, tmp_path)
    recipe, tags = Recipe(epochs=25, batch_tokens=100), teacher.learned["tags"]
    learned = train_student([], lessons, tags, lexicon, VECTORS, recipe, seed=0)
    assert span_scores(valid, Student(lexicon, learned=learned).predict(valid))["f1"] > 0.6
