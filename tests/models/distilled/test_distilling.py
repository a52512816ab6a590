import random
import zipfile
from dataclasses import replace

import joblib
import numpy as np
import pytest

from nerlab import Entity, Sentence, load
from nerlab.corpus.flat import flatten
from nerlab.corpus.types import sentences_of
from nerlab.decoding.transitions import bioes_tags
from nerlab.models.augmentation import name_pools, with_swaps
from nerlab.models.distilled import word_cache
from nerlab.models.distilled.context import Context
from nerlab.models.distilled.examples import Augmenter, Shares, gold_examples, stretches
from nerlab.models.distilled.inputs import word_inputs
from nerlab.models.distilled.layers import run_layers, word_states
from nerlab.models.distilled.weights import pack_codes, unpack_codes
from nerlab.models.partial_labels import allowed_tags
from nerlab.training.unlabelled import news_passages, wiki_passages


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
    [(passage, _)] = wiki_passages(tmp_path / "p.json", random.Random(0))
    assert passage == f"{prose[:-1]} for AT&T there."
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        for number in (1, 2):
            wrapped = prose.replace(" would", "\n  would")
            archive.writestr(f"test/{number}", "ACME &lt;ACM> GROWS" + f"\n      {wrapped}" * 3)
    [passage] = news_passages(tmp_path / "r.zip", random.Random(0))
    assert passage == "ACME GROWS\n" + f"\n{prose}" * 3


def test_an_o_rules_out_only_the_types_that_its_corpus_has():
    corpus = [[Sentence(("Ada", "left"), entities=(Entity(0, 1, "PER"),))]]
    tags = np.array(bioes_tags(["PER", "DATE"]))
    name, other = allowed_tags(corpus, list(tags))
    assert list(tags[name]) == ["S-PER"]
    assert list(tags[other]) == ["O", "B-DATE", "I-DATE", "E-DATE", "S-DATE"]


def test_cutting_and_varying_keep_each_token_beside_its_target(train):
    tags, rng = bioes_tags(["PER", "ORG", "LOC", "MISC"]), random.Random(0)
    vary = Augmenter(train, Shares(*[0.5] * len(Shares._fields)))
    for example in gold_examples(train, tags):
        parts = stretches(example, 20)
        assert [s for part in parts for s in part.document] == example.document
        for document, targets in parts:
            varied = [s for own in vary(document, rng) for s in own]
            assert np.array_equal(gold_examples([varied, *train], tags)[0].targets, targets)


def test_numpy_scores_as_pytorch_does(bundled, lexicon, train):
    torch_network = pytest.importorskip("nerlab.models.distilled.torch_network")
    ours, text = bundled.model.state_, flatten(train * 3)
    theirs = torch_network.TorchNetwork.like(ours, ours.tags, ours.spellings, seed=0)
    theirs.dropout, word = 0.0, np.append(text.word, -1)
    rows, listed, facts = word_inputs(
        text.words, lexicon["words"], ours.architecture, ours.spellings
    )
    tokens = theirs.take(word_states(theirs, rows, theirs.codes(listed)), word)
    expected = run_layers(theirs, tokens, Context(text, lexicon, facts[word]))
    found, _ = bundled.model.activations(text)
    assert len(found.name_scores) > 100
    assert found.name_scores == pytest.approx(expected.name_scores.detach().numpy(), abs=1e-3)
    assert np.array_equal(theirs.export().table, ours.table)
    with pytest.raises(ValueError, match="do not fit"):
        replace(ours, spellings=ours.spellings[1:])


def test_a_full_cache_changes_no_answer(bundled, train, monkeypatch):
    texts = [" ".join(s.words) for s in sentences_of(train)]
    monkeypatch.setattr(word_cache, "MAX_WORDS", 30)
    forgetful = load()
    for text in texts:
        assert [e[:4] for e in forgetful(text)] == [e[:4] for e in bundled(text)]
        assert 0 < len(forgetful.model.word_cache.rows) <= 30


def test_a_model_that_has_tagged_can_go_to_a_worker(bundled, train, valid):
    bundled.predict(train[:1])
    jobs = [joblib.delayed(bundled.model.predict)(valid)]
    assert joblib.Parallel(2)(jobs) == [bundled.model.predict(valid)]
