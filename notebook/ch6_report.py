# %% [markdown]
# ## My Report
#
# ### Approach and results
#
# I treated NER on CoNLL-2003 [1] as giving each token a tag, and compared two ways to supply the
# evidence. The CRF got designed features, added one at a time and then removed by family. The RNN
# got word vectors, in a full grid of 24 models, and then three more inputs. Everything was chosen
# on the validation set, and only then were the two winners scored on the test set.
#
# Another machine, seed or data set moves the figures. So each claim that a run could overturn has
# a check below it, which shows its figures and says if this run contradicts it.

# %%
import pandas as pd
from ch1_setup import RESULTS_FILE, SAMPLE_RUN, SEED, run_name, started, time
from ch2_data import test, train, valid
from ch3_gazetteer import gazetteer
from ch4_crf import ablation, ablation_table, best_crf, crf_seeds, crf_test, drop_table, features
from ch4_crf import full_crf, valid_gain
from ch5_rnn import best_rnn, designs, finals, grid, grid_best, grid_seeds, grid_table, input_table
from ch5_rnn import rnn_test, small_lstm
from nerlab.assignment.claims import check
from nerlab.assignment.crf_inspection import redundancy_table
from nerlab.assignment.output import results, say, show
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.significance import paired_bootstrap
from nerlab.evaluation.tables import table_rows

# %%
headline_rows = [
    {"model": "CRF, stem only", "valid_f1": ablation[features[0].name].f1},
    results["crf_best"] | {"model": "Best CRF"},
    {"model": "Best RNN of the grid, words only", "valid_f1": grid_best.f1},
    results["rnn_best"] | {"model": f"Best RNN, mean of {len(finals)} seeds"},
]
shown = ["model", "valid_f1", "test_precision", "test_recall", "test_f1", "test_f1_spread"]
show(pd.DataFrame(headline_rows)[shown], "Entity scores (spread: deviation over seeds)", "headline")

# %% [markdown]
# **What a model is told matters more than what kind of model it is.** The best RNN beats the best
# CRF, but a network that sees only lower-cased words is behind it, even with pretrained vectors.

# %%
results["claims"] = []
rnn_lead = paired_bootstrap(test, crf_test, rnn_test, SEED)
lead_figures = {"lead": rnn_lead["gain"], "low end of its interval": rnn_lead["low"]}
check("The best RNN beats the best CRF on test, beyond noise", rnn_lead["low"] > 0, lead_figures)
words_only = {"RNN on words alone": grid_best.f1, "CRF": best_crf.f1}
check("On words alone the RNN is behind the CRF", grid_best.f1 < best_crf.f1, words_only)

# %% [markdown]
# ### What works for the CRF, and what does not
#
# With the stem alone the model is a dictionary: precise about words that it has seen, and silent
# about the rest. The POS tag then gives a large gain, because `NNP` is the first hint that an
# unknown word is a name. Yet the full model hardly misses it. Its gain came from being first in
# the queue. **The neighbours and the affixes are what the other features can least replace.**
#
# **The gazetteer disappoints.** It lists the names that training has already taught far better
# than the new ones, where help is needed, and it has no types.

# %%
added, dropped = ablation_table.set_index("feature").gain, drop_table.set_index("dropped").gain
stem_scores = ablation[features[0].name].scores
is_dictionary = stem_scores["precision"] > stem_scores["recall"] + 0.1
check("With the stem alone, precision is far above recall", is_dictionary, stem_scores)
pos = {"added": added.iloc[1], "dropped": dropped["POS and chunk tags"]}
check("POS is worth much early, and little late", pos["added"] > 0.03 > 0.01 > -pos["dropped"], pos)
most_missed = dropped.nsmallest(2).to_dict()
is_as_said = most_missed.keys() == {"neighbours", "prefixes and suffixes"}
check("The neighbours and the affixes are missed most", is_as_said, most_missed)
worth = {"CRF": -dropped["gazetteer"], "RNN": input_table.set_index("inputs").gain["+ gazetteer"]}
check("The gazetteer is worth under a point to either model", max(worth.values()) < 0.01, worth)

# %% [markdown]
# A step that adds nothing has one of three causes, and the table shows the first two.
#
# 1. **It is known already.** A feature that the word's shape fixes, such as *contains a hyphen*,
#    can do no more than let rare shapes share a weight.
# 2. **It is too rare.** *Upper case, digit and dash* was a sensible idea, for a handful of tokens.
# 3. **It says little about the tag.** Names begin and end sentences, and so do other words.
#    Position matters in combination, as in "a capital, but the first word", and a model that adds
#    weights cannot form that combination by itself.

# %%
redundancy = redundancy_table(sentences_of(valid), features)
redundancy["gain"] = redundancy.feature.map(added)
show(redundancy, "The yes-or-no features on the validation set", "redundancy")
flat = redundancy[redundancy.feature != "starts with a capital"].gain.max()
check("But for the first capital, none of them gains a point", flat < 0.01, {"at most": flat})

# %% [markdown]
# ### Generative against discriminative
#
# Why can we heap up such overlapping features at no great cost? A *generative* tagger, such as a
# hidden Markov model, models how tags produce words, $P(x, y)$. To use twenty features it must
# either model how they depend on each other or pretend that they are independent. If it pretends,
# then a capital, the shape `Xxxxx`, the short shape `Xx` and the tag `NNP` count as four witnesses,
# though they are nearly one, and it becomes sure of wrong answers. The CRF is *discriminative*: it
# models only $P(y \mid x)$, and fits all weights together, so features that say the same thing
# share the credit [2]. The price is that it learns nothing from text without tags. The RNN is
# discriminative too, and gets the benefit of such text second-hand, through GloVe [3]. But it picks
# each tag separately, and has nothing like the CRF's transitions to keep a name in one piece.
#
# ### What works for the RNN, and what does not
#
# **Pretrained vectors and case are what count.** Word2Vec trained here is hardly better than a
# random start: 200,000 tokens are too few to learn meanings from, and it has no vector for a word
# outside the training set. Reading in both directions matters too.
#
# **The LSTM is ahead of the SimpleRNN, but only a little.** Most clues lie within a few words,
# where gates are not needed. That is no accident of the budget: the curves have levelled off, and
# twice the epochs changes little for either cell.

# %%
by_cell = grid_table.groupby(["embedding", "cell"], sort=False).valid_f1.mean()
show(by_cell.reset_index(name="best_f1"), "Means over the four sizes", "cells")
start_f1, cell_f1 = by_cell.groupby("embedding").mean(), by_cell.groupby("cell").mean()
over_random = (start_f1 - start_f1["random"]).drop("random").to_dict()
is_pretraining = over_random["pretrained"] > 0.025 and abs(over_random["word2vec"]) < 0.01
check(
    "Pretrained vectors beat a random start by far, and our own do not", is_pretraining, over_random
)
input_gains = input_table.set_index("inputs").gain.dropna()
check("Case is the input that adds most", input_gains.idxmax() == "+ case", input_gains)
changes = pd.Series({name: trial.f1 - small_lstm.f1 for name, trial in designs.items()})
check("Reading forwards only costs over two points", changes["forwards only"] < -0.02, changes[-1:])

lstm_lead = cell_f1["LSTM"] - cell_f1["SimpleRNN"]
check("On average the LSTM leads, by under 1.5 points", 0 < lstm_lead < 0.015, cell_f1)
small_simple = grid[next(name for name in reversed(grid) if "SimpleRNN-32 Dense-32" in name)]
longer = {"LSTM": changes["twice the epochs"]}
longer["SimpleRNN"] = designs["SimpleRNN, twice the epochs"].f1 - small_simple.f1
check("Twice the epochs gains under a point and a half", max(longer.values()) < 0.015, longer)

# %% [markdown]
# ### Which differences are real?
#
# There are two kinds of noise: the choice of documents, and the luck of training. I trust a
# difference only if it is clear of both. By that rule **the best feature set is one of many that
# are about as good**: the whole search after the last step gains little.

# %%
comparisons = {
    "CRF: the search after the last step (valid)": valid_gain(full_crf.found, best_crf.found),
    "RNN: more inputs and training (valid)": valid_gain(grid_best.found, best_rnn.found),
    "RNN over CRF (valid)": valid_gain(best_crf.found, best_rnn.found),
    "RNN over CRF (test)": rnn_lead,
}
comparison_table = pd.DataFrame({"comparison": name, **gain} for name, gain in comparisons.items())
show(comparison_table, "Noise from the choice of documents: 95% intervals", "comparisons")
seed_runs = {"CRF, all features": crf_seeds, "RNN, words only": grid_seeds, "Best RNN": finals}
seed_f1 = pd.DataFrame(
    {"model": m, "f1": t.f1} for m, runs in seed_runs.items() for t in runs.values()
)
seed_noise = seed_f1.groupby("model", sort=False).f1.agg(seeds="size", mean_f1="mean", spread="std")
show(seed_noise.reset_index(), "Noise from training: validation F1 over seeds", "seed_noise")
search_gain = best_crf.f1 - full_crf.f1
check("The search gains under a point and a half", search_gain < 0.015, {"gain": search_gain})

# %% [markdown]
# ### Unknown words, and why test is below validation
#
# Both models do best on names that training has shown them, so the overall score depends on how
# many of those there are. The validation stories are from the last days of August 1996, right after
# the training stories, and follow the same people and tournaments. The test stories are from
# December, and have far more new names. **That change of mix explains a good part of the fall.**
# Besides, the models were chosen on validation, which flatters that score.
#
# **The RNN's lead comes from the new names.** Most words that are unknown to the training set are
# not unknown to GloVe. So this is no fair contest of architectures: one model has read six billion
# words, and the other has not.

# %%
from nerlab.assignment.error_analysis import FAMILIARITY, entity_outcomes, mistake_examples

# %%
test_answers = {"CRF": crf_test, "RNN": rnn_test}
on_test = entity_outcomes(train, test, test_answers)
on_valid = entity_outcomes(train, valid, {"CRF": best_crf.found, "RNN": best_rnn.found})
familiarity = pd.DataFrame(
    {"split": split, "entity": level, "share": len(group) / len(rows)}
    | {"gazetteer_coverage": group.text.map(lambda text: text in gazetteer).mean()}
    | {f"{model}_recall": (group[model] == "right").mean() for model in test_answers}
    for split, rows in {"valid": on_valid, "test": on_test}.items()
    for level, group in rows.groupby("familiarity")
)
show(familiarity, "Recall by how well the training set knows an entity", "familiarity")

by_split = familiarity.set_index(["split", "entity"]).unstack("split").reindex(FAMILIARITY)
recall_gap = pd.DataFrame(
    {
        "model": model,
        "valid_recall": (by_split.share.valid * by_split[f"{model}_recall"].valid).sum(),
        "recall_with_test_mix": (by_split.share.test * by_split[f"{model}_recall"].valid).sum(),
        "test_recall": (by_split.share.test * by_split[f"{model}_recall"].test).sum(),
    }
    for model in test_answers
)
show(recall_gap, "Validation's recall in each group, with the test set's mix", "recall_gap")

# %%
falls = recall_gap.set_index("model").diff(-1, axis="columns")  # from each column to the next
explained = falls.valid_recall / (falls.valid_recall + falls.recall_with_test_mix)
check("The mix explains over 30% of the fall in recall", explained.min() > 0.3, explained)
lead = by_split.RNN_recall.test - by_split.CRF_recall.test
check("The RNN leads least on seen names", lead.idxmin() == FAMILIARITY[0], lead)
listed_share = by_split.gazetteer_coverage.test
is_lopsided = listed_share.iloc[0] > 1.5 * listed_share.iloc[1:].max()
check("The gazetteer lists seen names far better than new ones", is_lopsided, listed_share)

# %% [markdown]
# ### Real mistakes
#
# Both models are better at finding names than at typing them. And many entities are wrong in only
# one of the two, so each has something to teach the other.

# %%
outcome_counts = pd.DataFrame({model: on_test[model].value_counts() for model in test_answers})
kinds = (
    outcome_counts.reindex(["right", "wrong type", "wrong boundary", "missed"])
    .fillna(0)
    .astype(int)
)
show(kinds.T.reset_index(names="model"), "What became of the test set's entities", "mistake_kinds")
excess = (kinds.loc["wrong type"] - kinds.loc["missed"]) / len(on_test)
check("More entities get a wrong type than are missed altogether", excess.min() > 0, excess)

crf_wrong, rnn_wrong = on_test.CRF != "right", on_test.RNN != "right"
mistake_groups = {
    "Only the CRF is wrong": on_test[crf_wrong & ~rnn_wrong],
    "Only the RNN is wrong": on_test[rnn_wrong & ~crf_wrong],
    "Both are wrong": on_test[crf_wrong & rnn_wrong],
}
results["mistakes"] = {}
for title, mistakes in mistake_groups.items():
    drawn = mistake_examples(mistakes.sample(frac=1, random_state=SEED).head(5), test, test_answers)
    show(drawn, f"{title}: {len(mistakes):,} entities, of which these were drawn at random")
    results["mistakes"][title] = {"count": len(mistakes), "examples": table_rows(drawn)}
in_one = (crf_wrong ^ rnn_wrong).sum() / max((crf_wrong | rnn_wrong).sum(), 1)
check("Over a third of the mistakes are one model's alone", in_one > 1 / 3, {"share": in_one})

# %% [markdown]
# The draw differs from run to run, so read it with four questions. Did the model go by appearances,
# where it lacked knowledge? Did the RNN break a name in two, since it picks each tag separately?
# Would the rest of the story have settled it, which neither model reads? Or is the label itself
# wrong? Wang et al. [4] found label mistakes in about one test sentence in twenty.
#
# Next I would give the CRF the word vectors, and give both models the rest of the story.
#
# ### Record of this run

# %% tags=["plumbing"]
from nerlab.assignment.run_record import print_run_record
from nerlab.files import write_file

# %%
import json
import platform
from importlib.metadata import version

show(pd.DataFrame(results["claims"]), "The report's claims, and whether this run bears them out")
libraries = ["sklearn-crfsuite", "nltk", "tensorflow", "keras", "gensim", "seqeval", "numpy"]
results["versions"] = {"python": platform.python_version()} | {n: version(n) for n in libraries}
results.update(sample=SAMPLE_RUN, seed=SEED, seconds=round(time.time() - started, 1))
write_file(RESULTS_FILE, json.dumps(results, indent=1).encode())
print_run_record()
say(", ".join(f"{name} {number}" for name, number in results["versions"].items()) + ".")
print(f"Run of {run_name} finished in {results['seconds'] / 60:.1f} minutes, with seed {SEED}.")

# %% [markdown]
# ### References
#
# 1. E. F. Tjong Kim Sang and F. De Meulder (2003). *Introduction to the CoNLL-2003 Shared Task:
#    Language-Independent Named Entity Recognition.* CoNLL 2003, pages 142–147. Text by Reuters.
# 2. C. Sutton and A. McCallum (2007). *An Introduction to Conditional Random Fields for Relational
#    Learning*, section 1.2.3.
# 3. J. Pennington, R. Socher and C. Manning (2014). *GloVe: Global Vectors for Word
#    Representation.* The vectors, described at <https://github.com/stanfordnlp/GloVe>.
# 4. Z. Wang, J. Shang, L. Liu, L. Lu, J. Liu and J. Han (2019). *CrossWeigh: Training Named Entity
#    Tagger from Imperfect Annotations.* EMNLP 2019.
# 5. Wikipedia's contributors. English Wikipedia, CC BY-SA. The source of the gazetteer.
