import json
import re
from pathlib import Path

import numpy as np
import pytest

import nerlab
from nerlab.decoding.spans import Spans
from nerlab.experiments import tweet_study, tweet_trials
from nerlab.features.keys import text_keys
from nerlab.models.base import state_dict
from nerlab.models.tweets.corpora import identity, read_stage_data, read_unlabelled
from nerlab.models.tweets.decision import choose_decision, cross_validated_answers
from nerlab.models.tweets.pipeline import best_tag_keys
from nerlab.models.tweets.resources import prepare_resources
from nerlab.models.tweets.trainer import PipelineTrainer


def test_from_an_empty_download_folder_to_tagged_tweets(miniature, cli, tmp_path):
    ner = miniature / "ritter/ner.txt"
    done = cli("train", ner, "--model", "tweets", "--vectors", "vectors.txt", "-o", "my.model")
    assert "each quarter in turn" in done.out
    (tmp_path / "downloads").rename(tmp_path / "gone")
    assert json.loads(cli("evaluate", ner, "--model", "my.model", "--json").out)["f1"] > 0.95

    Path("raw.txt").write_text("😀 hugging Bo Lind today\n\nvisiting San Remo.\n", newline="\r\n")
    records = map(json.loads, cli("tag", "raw.txt", "--model", "my.model").out.splitlines())
    assert [[(e["start"], e["text"], e["label"]) for e in r["entities"]] for r in records] == [
        [(10, "Bo Lind", "person")],
        [],
        [(9, "San Remo", "geo-loc")],
    ]
    Path("raw.txt").write_text("@pal visiting Oslo today :-)")
    conll = cli("tag", "raw.txt", "--model", "my.model", "--format", "conll").out
    assert conll == "@pal O\nvisiting O\nOslo B-geo-loc\ntoday O\n:-) O\n\n"

    tagger, texts = nerlab.load("my.model"), ["", "lol", "quitting Acme now\nhugging Cy", "\ud800"]
    assert list(tagger.pipe(texts)) == list(map(tagger, texts))
    assert [e.text for e in tagger(texts[2])] == ["Acme", "Cy"]


def test_a_changed_download_is_refused(miniature, cli):
    (miniature / "ritter/pos.txt").write_text("other\n")
    done = cli("train", miniature / "ritter/ner.txt", "--model", "tweets", "-o", "m")
    assert done.status == 1
    assert re.search("pos.txt.* does not have the expected checksum", done.err)


@pytest.mark.parametrize("count", [1, 2, 12])
def test_few_tweets_and_few_types_train(resources, tweets, count):
    tagger = nerlab.train([tweets[:count]], kind="tweets", prepared=resources)
    assert tagger.labels == sorted({e.label for t in tweets[:count] for e in t.entities})
    assert tagger.validation["support"] == count
    assert all(e.label in tagger.labels for e in tagger("visiting Lima and hugging Cy"))


def test_held_out_tweets_reach_no_stage(resources, tweets, bundled, tmp_path):
    held = [part[0] for part in resources.stage_data]
    copies = [t._replace(words=("RT", "@other", *t.words)) for t in held]
    kept = {
        t.words for part in PipelineTrainer(resources, tweets, copies, 0).stage_data for t in part
    }
    assert len(kept) > 100
    assert not kept & {t.words for t in held}

    folder, vectors = tmp_path / "downloads", str(tmp_path / "vectors.txt")
    unwanted = {identity(text.split()) for text in read_unlabelled(folder)[1:]}
    fewer = prepare_resources(folder, bundled.model, vectors, unwanted)
    assert [len(text.bounds) - 1 for text in fewer.unlabelled] == [1]


def test_the_fixed_work_is_kept_until_its_inputs_change(resources, bundled, tmp_path, monkeypatch):
    folder, vectors = tmp_path / "downloads", tmp_path / "vectors.txt"
    monkeypatch.setattr("nerlab.models.tweets.resources.pretrain", lambda *_: {})
    again = prepare_resources(folder, bundled.model, str(vectors), set())
    np.testing.assert_equal(again.lexicon, resources.lexicon)
    np.testing.assert_equal(tuple(again.listed), tuple(resources.listed))
    for name, base in resources.bases.items():
        np.testing.assert_equal(state_dict(again.bases[name]), state_dict(base))

    one_tweet = {identity(read_unlabelled(folder)[0].split())}
    assert not prepare_resources(folder, bundled.model, str(vectors), one_tweet).bases


def test_a_later_stage_sees_predictions_not_labels(resources, tweets):
    """A tag that only one tweet has can be predicted for it only by a model that saw it."""
    odd = nerlab.Sentence(("zzz",) * 9, pos=("ODD",) * 9)
    stage_data = resources.stage_data._replace(pos=[*resources.stage_data.pos, odd, odd])
    training = PipelineTrainer(resources._replace(stage_data=stage_data), tweets, [], 0)
    training.fit_syntax()
    assert text_keys(["ODD"]) not in training.features.tokens["pos"]
    assert text_keys(["ODD"]) in best_tag_keys(training.pipeline.stages["pos"], training.features)


def test_a_stage_that_goes_on_from_another_scores_as_the_two_together(resources, tweets):
    trainer = PipelineTrainer(resources, tweets, [], 0).syntax_trainer("pos")
    addition = trainer.addition(np.ones(len(trainer.tweets), bool), seed=0)
    expected = trainer.base_scores + addition.scores(trainer.features)
    assert trainer.base_scores.std() > 1
    assert trainer.fit(seed=0).scores(trainer.features) == pytest.approx(expected, abs=0.2)


def test_the_study_rewrites_only_its_tables(miniature, cli, monkeypatch):
    monkeypatch.setattr(tweet_study, "cpu_count", lambda: 1)
    monkeypatch.setattr(tweet_study, "FOLDS", 1)
    # NLTK's tagger needs a download. This one calls every word a noun, and our rule mends @names.
    monkeypatch.setattr(tweet_trials, "find_nltk_data", lambda *_: None)
    monkeypatch.setattr(
        "nltk.pos_tag_sents", lambda tweets: [[(w, "NNP") for w in t] for t in tweets]
    )
    arguments = ["tweets", "--seeds", 1, "--vectors", "vectors.txt", "-o", "page.md"]
    Path("page.md").write_text("Mine.")
    assert "no place for the tables" in cli(*arguments).err
    assert Path("page.md").read_text() == "Mine."

    Path("page.md").write_text(f"Mine.\n{tweet_study.START}\nstale\n{tweet_study.END}\nAlso mine.")
    assert cli(*arguments).status == 0
    page = Path("page.md").read_text()
    assert (page[:5], page[-10:], "stale" in page) == ("Mine.", "Also mine.", False)
    assert all(title in page for title in tweet_study.TITLES.values())
    held_out = [t for t in read_stage_data(Path("downloads")).pos if tweet_trials.fold_of(t) == 0]
    accuracy = np.isin([tag for tweet in held_out for tag in tweet.pos], ["NNP", "USR"]).mean()
    assert f"| NLTK's tagger | {accuracy:.3f} |" in page
    assert "| Always informative | 0." in page


def test_a_table_has_the_mean_and_spread_over_seeds():
    counts = {("ten", "Ours"): np.array([[1, 2, 2], [3, 4, 4]])}
    assert "| Ours | 0.625 | 0.177 |" in tweet_study.table_text(counts)


def test_no_answer_that_is_scored_chose_its_own_threshold():
    """Each half is right under another penalty, so the best for one is useless for the other."""
    start, labels = np.arange(40), np.array(["X"] * 40, object)
    truth, fold = Spans(start, start + 1, labels, np.ones(40)), start // 20
    proposals = {o: truth._replace(label=np.where(fold == o, labels, "Y")) for o in (0, 1)}
    assert "X" in proposals[choose_decision(proposals, truth).o_penalty].label
    assert "X" not in cross_validated_answers(proposals, truth, fold).label
