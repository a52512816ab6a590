# %% [markdown]
# ## My Report
#
# The tables and highlighted lines here are computed by the run. The prose interprets a run on
# CoNLL-2003 [1] with the default settings; other data or another machine may move the small
# differences.
#
# ### Approach
#
# I treated NER as giving each token a BIOES tag, and compared two ways to supply the evidence. The
# CRF got twenty designed features, added one at a time and then removed one at a time. The RNN got
# word vectors, in a full grid of 24 models, and then three more inputs. Both could use a gazetteer
# made from Wikipedia's links. Features, sizes, penalties and epochs were chosen on the validation
# set, and only then were the two winners scored on the test set. Neither was retrained on the
# validation data. The extra chapters keep to the same rule.

# %%
import json
import time

import pandas as pd
from ch1_setup import EXTRA_CHAPTERS, RESULTS_FILE, SEED, results, run_name, started
from ch2_data import test, train, valid
from ch3_gazetteer import gazetteer
from ch4_crf import (
    ablation,
    ablation_table,
    best_crf,
    best_row,
    crf_seeds,
    crf_test,
    drop_table,
    features,
    valid_gain,
)
from ch5_rnn import best_rnn, finals, grid, grid_best, grid_seeds, grid_table, input_steps, rnn_test
from ch6_strong_crf import strong_seeds, strong_tests
from ch7_bilstm_cnn_crf import deep_test
from ch8_baselines import all_models, counting

from nerlab.corpus.types import sentences_of
from nerlab.evaluation.significance import paired_bootstrap
from nerlab.experiments.crf_inspection import redundancy_table
from nerlab.experiments.output import say, show
from nerlab.files import replacing

# %%
# @title Plumbing: the headline table.
headline = pd.DataFrame(
    [
        {"model": "CRF, stem only", "valid_f1": next(iter(ablation.values())).f1},
        {"model": "Best CRF"} | results["crf_best"],
        {"model": "Best RNN of the grid, words only", "valid_f1": grid_best.f1},
        results["rnn_best"] | {"model": f"Best RNN, mean of {len(finals)} seeds"},
        *(
            [
                results["strong_best"] | {"model": f"Strong CRF, {len(strong_seeds)} seeds"},
                results["deep_best"] | {"model": "BiLSTM-CNN-CRF, one seed"},
            ]
            if EXTRA_CHAPTERS
            else []
        ),
    ],
    columns=["model", "valid_f1", "test_precision", "test_recall", "test_f1", "test_f1_spread"],
)
results["headline"] = show(
    headline, "Entity-level scores in percent (spread: standard deviation over seeds)", "headline"
)

# %% [markdown]
# The RNN is over three points ahead of the CRF on test. But a network that sees only lower-cased
# words is well *behind* it, even with pretrained vectors; and chapter 6's CRF, which is given those
# vectors and more, is two points ahead of the RNN. Chapter 7's network is told much the same as
# that CRF, and scores the same. **What a model is told matters more here than what kind of model
# it is.**
#
# ### What works, and what does not


# %%
# @title Plumbing: rankings, and the two cells compared.
def ranking(table: pd.DataFrame, column: str) -> str:
    """Rows as `name (+gain)`, for a sentence."""
    pairs = zip(table[column], table.gain, strict=True)
    return ", ".join(f"{name} ({100 * gain:+.2f})" for name, gain in pairs) or "none"


say(f"Largest gains when added: {ranking(ablation_table.nlargest(5, 'gain'), 'feature')}.")
say(f"Clearly missed when dropped: {ranking(drop_table.query('high < 0'), 'dropped')}.")
say(
    "Networks, best first: "
    + ", ".join(
        f"{n} ({100 * grid[n].f1:.2f})" for n in sorted(grid, key=lambda n: -grid[n].f1)[:3]
    )
    + "."
)

results["cells"] = show(
    pd.DataFrame(
        {
            "embedding": grid_table.embedding[name],
            "cell": grid_table.cell[name],
            "first_epoch_f1": history[0]["valid_f1"],
            "best_f1": grid[name].f1,
            "last_loss_per_100_tokens": 100 * history[-1]["loss"],
        }
        for name, history in results["rnn_curves"].items()
    )
    .groupby(["embedding", "cell"], sort=False, as_index=False)
    .mean(),
    "SimpleRNN against LSTM: means over the four sizes",
)

# %% [markdown]
# **For the CRF, three kinds of evidence do nearly all the work:** whether a word looks like a name
# (POS tag, capital, shape), what its parts are (prefixes, suffixes), and what stands around it.
# With the stem alone, precision is far above recall: the model is a dictionary, and says little
# about words that it has not seen. The POS tag gives the largest single gain, all of it in recall,
# because `NNP` is the first hint that an unknown word is a name. Yet the full model can lose the
# POS tag almost for free. Its gain came from being first in the queue. Neighbouring words and
# suffixes are the two that the others can least replace.
#
# **The gazetteer disappoints.** Its gain is within noise for both models. It lists most of the
# names that training has already taught, and under a third of those with an unknown word, where
# help is needed (see the table on unknown words below). It has nearly every place but few people.
# It has no types, although a wrong type is the commonest mistake. And it holds titles such as *It*
# and *They*, which match at the start of ordinary sentences.
#
# **For the RNN, pretrained vectors and case are what count.** GloVe wins in seven settings of
# eight, by four points on average. Word2Vec trained here gains nothing on a random start: 200,000
# tokens are too few to learn meanings from, and it has no vector for any word outside the training
# set. Case adds over four points, and after that the POS tag adds little, for the same reason as in
# the CRF.
#
# **On average the LSTM beats the SimpleRNN only with GloVe**, on the short schedule. Without it the
# SimpleRNN leads. I read this as slower learning, not overfitting: those LSTMs are further behind
# after one epoch and end with a *higher* training loss. It also suggests that most clues lie within
# a few words, where gates are not needed. Doubling the recurrent size has no steady effect, while
# the wider Dense layer wins all twelve of its pairs. Every curve is still rising at the last epoch,
# so the grid ranks models for a small budget, not for an unlimited one.
#
# ### Why a feature adds nothing

# %%
# @title Plumbing: the features that add nothing.
say(f"Within noise when added: {ranking(ablation_table.query('low <= 0 <= high'), 'feature')}.")
results["redundancy"] = show(
    redundancy_table(sentences_of(valid), features).merge(ablation_table[["feature", "gain"]]),
    "The yes-or-no features on the validation set",
)

# %% [markdown]
# A flat step has one of four causes.
#
# 1. **It is known already.** *Contains a hyphen*, *all upper case* and *only capital letters* are
#    fixed by the word shape. Such a feature can do no more than let rare shapes share a weight.
#    *Stopword* is not quite fixed by the stem, but stopwords are so frequent that each has learnt
#    its own weights.
# 2. **It is too rare.** *Upper case, digit and dash* is true for a dozen validation tokens. It was
#    a sensible idea for *F-16*, and changes no score.
# 3. **It is new but says little about the tag.** Names occur at the start and at the end of
#    sentences, and so do other words. Position matters in combination, as in "a capital, but the
#    first word", and a model that adds weights cannot form that combination by itself.
# 4. **It is too fine.** The neighbours' full shapes split what the short shapes have pooled:
#    `Xxxxx` and `Xxxxxx` to the left mean the same. More weights are estimated from the same data,
#    and F1 dips.
#
# ### Generative against discriminative
#
# Why can we heap up such overlapping features at no great cost? A *generative* tagger, such as a
# hidden Markov model, models how tags produce words, $P(x, y)$. To use twenty features it must
# either model how they depend on each other or pretend that they are independent. If it pretends,
# then *starts with a capital*, the shape `Xxxxx`, the short shape `Xx` and the tag `NNP` count as
# four witnesses, though they are nearly one, and it becomes sure of wrong answers. The CRF is
# *discriminative*: it models only $P(y \mid x)$, and fits all weights together, so features that
# say the same thing share the credit [2]. The ablation shows this: a redundant feature leaves the
# score flat. It is also why no single feature costs much when dropped. The price is that a CRF
# learns nothing from text without tags, while a model of the words can.
#
# The RNN is discriminative too, and gets the benefit of unlabelled text second-hand, through GloVe
# [3]. But it picks each tag separately, and has nothing like the CRF's transitions to keep a name
# in one piece.
#
# ### Which differences are real?

# %%
# @title Plumbing: two kinds of noise.
comparisons = {
    "CRF: search after the best row (valid)": valid_gain(best_row.found, best_crf.found),
    "RNN: all extra inputs (valid)": valid_gain(grid_best.found, [*input_steps.values()][-1].found),
    "RNN: longer training (valid)": valid_gain(
        max(input_steps.values(), key=lambda trial: trial.f1).found, best_rnn.found
    ),
    "RNN over CRF (valid)": valid_gain(best_crf.found, best_rnn.found),
    "RNN over CRF (test)": paired_bootstrap(test, crf_test, rnn_test, SEED),
}
results["comparisons"] = show(
    pd.DataFrame({"comparison": name, **gain} for name, gain in comparisons.items()),
    "Noise from the choice of documents: paired bootstrap, 95% intervals",
)
seed_runs = {"CRF, best row": crf_seeds, "RNN, best of the grid": grid_seeds, "Best RNN": finals}
seed_scores = pd.DataFrame(
    {"model": name, "f1": trial.f1} for name, runs in seed_runs.items() for trial in runs.values()
)
results["seed_noise"] = show(
    seed_scores.groupby("model", sort=False)
    .f1.agg(seeds="size", mean_f1="mean", spread="std", lowest_f1="min", highest_f1="max")
    .reset_index(),
    "Noise from training: validation F1 over seeds",
)

# %% [markdown]
# The RNN's lead over the CRF is real on both sets, and so are the gains from its extra inputs and
# its longer training (the bootstrap uses its first seed). The whole search for the best CRF, on
# the other hand, gained no more than a change of seed can: **the best feature set is one of many
# that are equally good.** The ablation's seed happens to be the luckiest of the three, so its last
# row is a little flattering; the final CRF uses L-BFGS, which needs no seed. The leading networks
# of the grid are also too close to rank with confidence.
#
# The intervals need care too. *Contains a digit* is marked "better" when added, yet dropping it
# does no harm. Among nineteen comparisons at 95%, about one false alarm is to be expected, and its
# gain is smaller than the spread over seeds. I trust a difference only if it passes both checks.
#
# ### Unknown words, and why test is below validation

# %%
from nerlab.evaluation.mistakes import FAMILIARITY, entity_outcomes, mistake_examples

# %%
# @title Plumbing: recall by familiarity.
test_answers = {"CRF": crf_test, "RNN": rnn_test}
outcomes = {
    "valid": entity_outcomes(train, valid, {"CRF": best_crf.found, "RNN": best_rnn.found}),
    "test": entity_outcomes(train, test, test_answers),
}
familiarity = pd.DataFrame(
    {"split": split, "entity": level, "share": len(group) / len(rows)}
    | {"gazetteer_coverage": pd.Series([text in gazetteer for text in group.text]).mean()}
    | {f"{model}_recall": (group[model] == "right").mean() for model in test_answers}
    for split, rows in outcomes.items()
    for level in FAMILIARITY
    for group in [rows[rows.familiarity == level]]
)
results["familiarity"] = show(familiarity, "Recall by how well the training set knows an entity")

# What would recall be with validation's skill on each group, but the test set's mix of groups?
on_valid, on_test = (familiarity[familiarity.split == s].set_index("entity") for s in outcomes)
results["recall_gap"] = show(
    pd.DataFrame(
        {
            "model": model,
            "valid_recall": (on_valid.share * on_valid[f"{model}_recall"]).sum(),
            "recall_with_test_mix": (on_test.share * on_valid[f"{model}_recall"]).sum(),
            "test_recall": (on_test.share * on_test[f"{model}_recall"]).sum(),
        }
        for model in test_answers
    ),
    "How much of the fall does the mix explain?",
)

# %% [markdown]
# Both models are nearly perfect on names that training has shown them, so the overall score
# depends heavily on how many of those there are. The validation stories are from the last days of
# August 1996, right after the training stories, and follow the same people and tournaments. The
# test stories are from December, and have far more new names. **That change of mix explains about
# half of the fall in recall.**
#
# The other half is not where I expected. Recall on entities with an unknown word is the *same* on
# both sets; it is the familiar groups that get harder. A name that was a city in August can be a
# club in December. Besides, the models were chosen on validation, which flatters that score, and
# Wang et al. [4] found label mistakes in about one test sentence in twenty.
#
# **The hardest entities are not the unknown ones.** They are new names made of known words. An
# unknown word leaves a model to judge by spelling and context; a known word argues for the tag
# that it had before, often `O`.
#
# The RNN's lead comes mostly from the two unfamiliar groups, and from persons above all. Most
# words that are unknown to the training set are not unknown to GloVe. So this is no fair contest
# of architectures: one model has read six billion words, and the other has not.
#
# ### Real mistakes

# %%
# @title Plumbing: counting and drawing mistakes.
results["mistake_kinds"] = show(
    pd.DataFrame(
        {"model": model}
        | {
            kind: int((outcomes["test"][model] == kind).sum())
            for kind in ("right", "wrong type", "wrong boundary", "missed")
        }
        for model in test_answers
    ),
    "What became of the test set's true entities",
)
crf_wrong, rnn_wrong = (outcomes["test"][model] != "right" for model in test_answers)
mistake_groups = {
    "Only the CRF is wrong": outcomes["test"][crf_wrong & ~rnn_wrong],
    "Only the RNN is wrong": outcomes["test"][rnn_wrong & ~crf_wrong],
    "Both are wrong": outcomes["test"][crf_wrong & rnn_wrong],
}
results["mistakes"] = {
    title: {
        "count": len(rows),
        "examples": show(
            mistake_examples(rows.sample(min(5, len(rows)), random_state=SEED), test, test_answers),
            f"{title}: {len(rows):,} entities, of which these were drawn at random",
        ),
    }
    for title, rows in mistake_groups.items()
}

# %% [markdown]
# Both models are better at finding names than at typing them: a wrong type is the commonest
# mistake.
#
# - **The CRF falls back on appearances where it lacks knowledge.** It misses *Albright* altogether.
#   It takes the club *Estudiantes Madrid* for a person, since two capitalised words before a
#   country in brackets look like a tennis result, and reads *Dallas Cowboys and Washington
#   Redskins* as one name, like many a firm's. The RNN, with its vectors, gets all three.
# - **The RNN picks each tag separately**, so it can break a name in two, as with *NY JETS*, or stop
#   in the middle of one, as with *Zywiec Full*.
# - **Some mistakes need more than the sentence.** *Major* is a person because the story has named
#   John Major earlier, and *Homestake* could as well be a town as a firm. Both models read one
#   sentence at a time.
# - **Some are not mistakes.** The test set calls *Czech* in *Czech politics* a place. By the
#   corpus's own custom it is `MISC`, as the RNN says.
#
# Many entities are wrong in only one of the two models, so each has something to teach the other.
#
# ### What the extra chapters add

# %%
# @title Plumbing: the extra chapters' rankings.
if EXTRA_CHAPTERS:
    by_test = all_models.sort_values("test_f1", ascending=False)
    say(
        "Test F1, best first: "
        + "; ".join(f"{row.model} ({100 * row.test_f1:.2f})" for row in by_test.itertuples())
        + "."
    )
    say(
        f"The strong CRF's gains: {ranking(pd.DataFrame(results['strong_ablation'][1:]), 'added')}."
    )
    extra_comparisons = {
        f"CRF over HMM, on {name} (valid)": valid_gain(
            counting[f"HMM on {name}"].found, counting[f"CRF on {name}"].found
        )
        for name in ("word and shape", "30 templates")
    } | {
        "Strong CRF over RNN (test)": paired_bootstrap(test, rnn_test, strong_tests[0], SEED),
        "BiLSTM-CNN-CRF over strong CRF (test)": paired_bootstrap(
            test, strong_tests[0], deep_test, SEED
        ),
    }
    results["extra_comparisons"] = show(
        pd.DataFrame({"comparison": name, **gain} for name, gain in extra_comparisons.items()),
        "Paired bootstrap, 95% intervals",
    )
else:
    say("Chapters 6 to 8 were switched off in this run; the prose below is about a run with them.")

# %% [markdown]
# **A chain of tags is worth seventeen points** on validation. The HMM and the most frequent tag are
# made of nearly the same counts, but the HMM can keep a name in one piece. Judging unknown words by
# their class adds two more. The token classifier is the worst of all: it has no chain, and lower
# case took away its best clue. Yet nine of its tags in ten are right, which is why I never rank
# models by accuracy.
#
# **A CRF does not win by being discriminative alone.** Given only the word and its shape, it is a
# little *behind* the HMM. It wins because it can use more: thirty overlapping templates lift the
# CRF by over eleven points and the HMM by three. The HMM's precision actually falls, as the
# argument above predicts: it counts one capital many times over, and sees names everywhere.
#
# **Context that is close matters; context that is far hardly does.** A small MLP with one word on
# each side is within two points of the RNN, at a sixth of the training time, and wider windows do
# not help it. Its hidden layer is worth ten points over logistic regression, and case over four.
# The tag scheme is a small matter: IO, BIO and BIOES rank as expected, but each step is within
# noise. Names of one type seldom touch in this corpus, so IO loses little.
#
# **The strong CRF gains five points, and most of that is knowledge of words.** GloVe's clusters
# give the most, above all on unseen names. Wikipedia's cased vectors and usual case add nothing *at
# their place in the queue*, though the later groups are built on them. The gazetteer, useless in
# chapter 4, helps once it has types, and so does the rest of the story. These last three gains are
# each about half a point, and only just clear of the noise. I tried many sets of templates on the
# validation set, so that score is flattering; the test score had no such help.
#
# **In the BiLSTM-CNN-CRF, the CRF layer matters and the characters do not.** The layer adds over a
# point, with or without the CNN, and most of it is precision: a network that tags each token
# alone leaves fragments of names, and each fragment is a false entity. The CNN's gain is within
# noise, even on unseen names. I take that to be the queue again. The case inputs already say what
# spelling says best, and GloVe knows 97% of the words in names. The whole network ties with the
# strong CRF on test, at twice the training time. Ma and Hovy [5] report 91.2 with no
# gazetteer at all, so this short run is not the design's limit.
#
# **What is left is mostly not a failure to notice names.** With any overlap and any type allowed,
# the strong CRF's F1 is 98. The largest group of mistakes is the wrong type, with places and
# organisations confused most, and unseen names score nine points below seen ones. Some mistakes are
# the test set's own: *the port city of Antwerp* is labelled an organisation, and the corrected
# labels raise F1 by more than half a point. The interval on a test F1 is about ±1.5, so a
# difference of a few tenths between two systems says little.
#
# The table's speeds are those of code written to be read. The `nerlab` package, from which this
# notebook is built, goes one step further: a large pretrained model labels far more text than
# people have, and a small, fast network learns from that. Next I would try that on text from this
# decade, since every model here knows the world of 1996 best.
#
# ### Record of this run

# %%
# @title Plumbing: the versions, and the file of results.
import platform
from importlib.metadata import version

libraries = ["sklearn-crfsuite", "nltk", "tensorflow", "keras", "gensim", "seqeval", "numpy"]
results["versions"] = {"python": platform.python_version()} | {n: version(n) for n in libraries}
results["seconds"] = round(time.time() - started, 1)
with replacing(RESULTS_FILE) as results_draft:
    results_draft.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
say(", ".join(f"{name} {number}" for name, number in results["versions"].items()) + ".")
print(f"Run of {run_name} finished in {results['seconds'] / 60:.1f} minutes, with seed {SEED}.")

# %% [markdown]
# ### References
#
# 1. E. F. Tjong Kim Sang and F. De Meulder (2003). *Introduction to the CoNLL-2003 Shared Task:
#    Language-Independent Named Entity Recognition.* CoNLL 2003, pages 142–147. The corpus; its
#    text is from Reuters.
# 2. C. Sutton and A. McCallum (2007). *An Introduction to Conditional Random Fields for Relational
#    Learning*, section 1.2.3.
# 3. J. Pennington, R. Socher and C. Manning (2014). *GloVe: Global Vectors for Word
#    Representation.* The vectors, described at <https://github.com/stanfordnlp/GloVe>.
# 4. Z. Wang, J. Shang, L. Liu, L. Lu, J. Liu and J. Han (2019). *CrossWeigh: Training Named Entity
#    Tagger from Imperfect Annotations.* EMNLP 2019.
# 5. X. Ma and E. Hovy (2016). *End-to-end Sequence Labeling via Bi-directional LSTM-CNNs-CRF.*
#    ACL 2016.
# 6. Wikipedia's contributors. English Wikipedia, CC BY-SA. The source of the gazetteer.
