import pandas as pd
import pytest

from nerlab.assignment import output
from nerlab.assignment.claims import check
from nerlab.assignment.crf import CrfTagger
from nerlab.assignment.crf_inspection import redundancy_table
from nerlab.assignment.feature_list import assignment_features
from nerlab.assignment.harness import run_trials
from nerlab.assignment.own_sentence import show_entities
from nerlab.assignment.rnn_study import factor_effects, grid_design
from nerlab.corpus.types import sentences_of
from nerlab.experiments.plots import plot_tradeoff
from nerlab.gazetteer.matching import Gazetteer

FEATURES = assignment_features(Gazetteer([]), {"the"})


def test_workers_give_what_one_process_gives(train, valid, capsys):
    def steps():
        return {f.name: CrfTagger(FEATURES[:step]) for step, f in enumerate(FEATURES[:7], 1)}

    alone, together = (run_trials(steps(), train, valid, workers) for workers in (1, 2))
    assert list(together) == [feature.name for feature in FEATURES[:7]]
    for step, (name, trial) in enumerate(together.items(), 1):
        assert trial.tagger.features == FEATURES[:step]
        assert trial.found == alone[name].found == trial.tagger.predict(valid)
    assert "[1/7] stem: F1" in capsys.readouterr().out


def test_a_claim_is_marked_and_recorded(capsys, monkeypatch):
    monkeypatch.setitem(output.results, "claims", [])
    check("Up", 0.2 > 0.3, {"one": 0.2})
    assert capsys.readouterr().out == "✘ CONTRADICTED BY THIS RUN: Up (one 20.00).\n\n"
    assert output.results["claims"] == [{"claim": "Up", "holds": False, "figures": "one 20.00"}]


def test_a_typed_sentence_is_cut_as_conll_is(bundled, capsys):
    show_entities(bundled, "O'Neill’s U.S. trip cost 1,500, said AT&T.")
    assert "[O'Neill]PER 's [U.S.]LOC trip cost 1,500 , said [AT&T]ORG ." in capsys.readouterr().out


def test_factor_effects_recover_a_planted_effect():
    grid = grid_design()
    grid["valid_f1"] = 0.5 + 0.1 * (grid.cell == "LSTM")
    effects = factor_effects(grid).set_index(["factor", "level"])
    assert effects.loc["cell", "LSTM"].tolist() == [pytest.approx(0.6), "12 of 12"]
    assert effects.loc["units"].mean_valid_f1.tolist() == pytest.approx([0.55, 0.55])


def test_redundancy(train):
    fixed_by = redundancy_table(sentences_of(train), FEATURES).set_index("feature").fixed_by
    assert "word shape" in fixed_by["contains a digit"]
    assert "word shape" in fixed_by["starts with a capital"]  # though that comes later
    assert fixed_by["end of sentence"].startswith("neighbouring words")
    assert "shape" not in fixed_by["stopword"]


def test_tables_print_whole_and_keep_fractions(capsys):
    table = pd.DataFrame({"step": range(100), "valid_f1": 0.91234, "gain": [None] + [0.01] * 99})
    output.show(table, "Caption", "key")
    assert output.results["key"][1] == {"step": 1, "valid_f1": 0.91234, "gain": 0.01}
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
