import pandas as pd
import pytest

from nerlab import InputError
from nerlab.corpus.types import sentences_of
from nerlab.experiments import output
from nerlab.experiments.crf_inspection import redundancy_table
from nerlab.experiments.crf_study import ablation_taggers
from nerlab.experiments.harness import run_trials
from nerlab.experiments.rnn_study import factor_effects, grid_design
from nerlab.experiments.study_plots import plot_tradeoff
from nerlab.features.assignment import assignment_features
from nerlab.gazetteer.matching import Gazetteer

FEATURES = assignment_features(Gazetteer([]))


def test_workers_give_what_one_process_gives(train, valid, capsys):
    alone, together = (
        run_trials(ablation_taggers(FEATURES[:7], 0), train, valid, workers) for workers in (1, 2)
    )
    assert list(together) == [feature.name for feature in FEATURES[:7]]
    for step, (name, trial) in enumerate(together.items(), 1):
        assert trial.tagger.features == FEATURES[:step]
        assert trial.found == alone[name].found == trial.tagger.predict(valid)
    assert "[7/7] stem: F1" in capsys.readouterr().out


def test_two_features_cannot_share_a_name():
    with pytest.raises(InputError, match="'stem'"):
        ablation_taggers([FEATURES[0], FEATURES[0]], 0)


def test_factor_effects_recover_a_planted_effect():
    grid = grid_design()
    grid["valid_f1"] = 0.5 + 0.1 * (grid.cell == "LSTM")
    effects = factor_effects(grid).set_index(["factor", "level"])
    assert effects.loc["cell", "LSTM"].tolist() == [pytest.approx(0.6), "12 of 12"]
    assert effects.loc["units"].mean_valid_f1.tolist() == pytest.approx([0.55, 0.55])


def test_redundancy(train):
    fixed_by = redundancy_table(sentences_of(train), FEATURES).set_index("feature").fixed_by
    assert "word shape" in fixed_by["contains a digit"]
    assert fixed_by["start of sentence"] == "nothing"


def test_tables_print_whole_and_keep_fractions(capsys):
    table = pd.DataFrame({"step": range(100), "valid_f1": 0.91234, "gain": [None] + [0.01] * 99})
    assert output.show(table, "Caption")[1] == {"step": 1, "valid_f1": 0.91234, "gain": 0.01}
    lines = capsys.readouterr().out.splitlines()
    assert [lines[2].split(), lines[101].split()] == [["0", "91.23", "-"], ["99", "91.23", "+1.00"]]


def test_text_stays_text_in_html(monkeypatch):
    shown = []
    monkeypatch.setattr(output, "present", lambda text, rich: shown.append(rich["text/html"]))
    output.say("<script>")
    output.show(pd.DataFrame({"<script>": ["<script>"]}), "<script>")
    assert ["<script>" in page for page in shown] == [False, False]
    assert [page.count("&lt;script&gt;") for page in shown] == [1, 3]


def test_the_plot_of_all_models_leaves_none_out():
    costs = dict.fromkeys(["train_seconds", "tokens_a_second", "test_f1"], range(1, 13))
    figure = plot_tradeoff(pd.DataFrame(costs | {"model": list("abcdefghijkl")}))
    assert [len(axes.collections) for axes in figure.axes] == [12, 12]
