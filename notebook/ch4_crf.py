# %% [markdown]
# ## 4. Conditional random fields
#
# A CRF gives a score to a whole sequence of tags $y$ for a sentence $x$. Each token has a set of
# *attributes* $A_t$, such as `stem=bank` or `starts with a capital`. The model has a weight $w$ for
# each attribute with each tag, and a weight $v$ for each tag following another:
#
# $$\text{score}(x, y) = \sum_t \left( v_{y_{t-1},\, y_t} + \sum_{a \in A_t} w_{a,\, y_t} \right)
# \qquad P(y \mid x) = \frac{e^{\text{score}(x, y)}}{\sum_{y'} e^{\text{score}(x, y')}}$$
#
# Training raises the probability of the true tags, less a penalty on large weights. The sum below
# the line runs over every possible tag sequence, but a tag is tied only to its neighbour, so
# dynamic programming finds that sum (the forward algorithm) and the best sequence (Viterbi) in
# time linear in the sentence's length. The transitions $v$ let a sure `E-ORG` on *Corp* pull an
# unknown word before it into the same name.
#
# The model sees nothing but the attributes. So all that it can ever know is decided by the
# features that we write.
#
# ### The twenty features
#
# Most are functions of one word. The *stem* lets related words share their evidence. Capitals,
# *prefixes* and *suffixes* say something even about a word that training never saw.

# %%
import pandas as pd
from ch1_setup import SEED, WORKERS, model_shelf, results
from ch2_data import example, test, train, valid
from ch3_gazetteer import gazetteer

from nerlab.corpus.types import Prediction
from nerlab.evaluation.scores import entity_scores, type_report
from nerlab.evaluation.significance import paired_bootstrap
from nerlab.experiments.harness import Trial, best_name, run_trials, score_table
from nerlab.experiments.output import say, show, show_plot
from nerlab.experiments.plots import plot_ablation
from nerlab.features.spelling import stem

# %% [markdown]
# A word's *shape* keeps only the kind of each character. The *short shape* also forgets the length,
# so that *Lima* and *Johannesburg* look alike.

# %%
from nerlab.features.shapes import word_shape

# %% [markdown]
# The rest look beyond the token. A CRF only *adds* weights, so it cannot discover by itself that a
# capital matters more between two small words than within a headline. If a combination matters, we
# must spell it out, as the pattern of three short shapes does. Our gazetteer has no types, but a
# name's last word often gives one away, so that is passed on too.

# %%
from nerlab.features.context import gazetteer_match

# %% [markdown]
# A feature is a name and a function, and `featurize` turns a list of them into attributes. A word
# feature can be read at *offsets*: the same `word_shape`, read at -1 and +1, gives the neighbours'
# shapes. No feature looks past the end of its sentence.

# %%
from nerlab.features.kinds import featurize

# %% [markdown]
# Here is the list. *Neighbouring words* is a window of five lower-cased words, two on each side
# and the unstemmed word itself. To experiment, edit a function above or add a line below, and run
# this chapter again.

# %%
from nerlab.features.assignment import assignment_features

# %%
features = assignment_features(gazetteer)
example_token = example.entities[0].start if example.entities else 0
results["example_attributes"] = show(
    pd.DataFrame(
        {"feature": feature.name, "attributes": ", ".join(tokens[example_token]) or "(false)"}
        for feature in features
        for tokens in featurize([example], [feature])
    ),
    f"What the CRF is told about '{example.words[example_token]}' in: {' '.join(example.words)}",
)

# %% [markdown]
# ### The model
#
# `sklearn-crfsuite` does the training. We compare features under stochastic gradient descent
# (SGD), which gets close to the best weights in a few passes over the data. Every model sees the
# sentences in the same shuffled order, so two models differ by their features and not by their
# luck. The slower L-BFGS comes in at the end.

# %%
from nerlab.models.crfsuite_training import lbfgs, open_crfsuite

# %% [markdown]
# The tagger itself is short: words to attributes, entities to tags, and back again.

# %%
from nerlab.models.crf import CrfTagger

# %% [markdown]
# ### Adding one feature at a time
#
# We start with the stem alone, and train a new model after each added feature.

# %%
from nerlab.experiments.crf_study import ablation_taggers, without

# %%
from dataclasses import replace
from itertools import pairwise


def fit_all(taggers: dict, workers: int = WORKERS) -> dict[str, Trial]:
    """Train each tagger on the training set, and score it on the validation set."""
    return run_trials(taggers, train, valid, workers, model_shelf)


ablation = fit_all(ablation_taggers(features, SEED))


def valid_gain(before: Prediction, after: Prediction) -> dict[str, float | str]:
    """The gain in validation F1, its 95% interval (`low` to `high`), and a verdict."""
    return paired_bootstrap(valid, before, after, SEED)


def step_gains(steps: dict[str, Trial]) -> pd.DataFrame:
    """Compare each step with the one before it; the first row stays empty."""
    rows = [valid_gain(before.found, after.found) for before, after in pairwise(steps.values())]
    return pd.DataFrame([{}, *rows], columns=["gain", "low", "high", "verdict"])


ablation_table = score_table(ablation, "feature").join(step_gains(ablation))
ablation_table.insert(0, "step", ablation_table.index + 1)
results["crf_ablation"] = show(ablation_table, "Validation scores after adding each feature")
show_plot(plot_ablation(ablation_table), "crf_ablation")

# %% [markdown]
# `low` and `high` bound the gain's 95% interval. The curve climbs in a few steps, with flat
# stretches between them.
#
# A step's gain is what the feature adds *to the ones before it*. A feature that comes late gets no
# credit for what an earlier one has already said.
#
# ### Finding the best feature set
#
# The search has three stages, all on validation data. **First**, take the best row of the table.
# **Second**, ask the opposite question of each of its features: is anything lost without it? We
# also train the best row again with two other seeds, to see how far a score moves when nothing
# has changed but the order of the sentences.

# %%
best_row = ablation[best_name(ablation)]
row_features = best_row.tagger.features
say(f"The best row is step {len(row_features)}, with F1 {100 * best_row.f1:.2f}.")

drop_taggers = {
    f"without {feature.name}": CrfTagger(without(row_features, [feature.name]), seed=SEED)
    for feature in row_features
    if len(row_features) > 1
}
seed_taggers = {
    f"seed {seed}": replace(best_row.tagger, seed=seed) for seed in (SEED + 1, SEED + 2)
}
second_stage = fit_all(drop_taggers | seed_taggers)
drops = {name.removeprefix("without "): second_stage[name] for name in drop_taggers}
crf_seeds = {f"seed {SEED}": best_row} | {name: second_stage[name] for name in seed_taggers}

drop_table = pd.DataFrame(
    [
        {"dropped": name, "valid_f1": trial.f1, **valid_gain(best_row.found, trial.found)}
        for name, trial in drops.items()
    ],
    columns=["dropped", "valid_f1", "gain", "low", "high", "verdict"],
).sort_values("gain", kind="stable")
results["crf_drops"] = show(drop_table, "The best row without one feature, most missed first")
results["crf_seeds"] = show(score_table(crf_seeds, "model"), "The best row with three seeds")

# %% [markdown]
# Two features that say the same thing can each be spared, but perhaps not both. So we try leaving
# out together all those whose removal did no harm, and half of them; the best set so far goes on.

# %%
spare = list(drop_table[drop_table.gain >= 0].dropped)[::-1]  # the least missed first
joint_drops = {
    f"without {'; '.join(names)}": CrfTagger(without(row_features, names), seed=SEED)
    for names in (spare[: len(spare) // 2], spare)
    if 1 < len(names) < len(row_features)
}
feature_sets = {
    "the best row": best_row,
    **{f"without {name}": drops[name] for name in spare[:1]},
    **fit_all(joint_drops),
}
results["crf_feature_sets"] = show(score_table(feature_sets, "features"), "Candidate feature sets")
best_set = feature_sets[best_name(feature_sets)]

# %% [markdown]
# **Third**, regularisation. There are about as many weights as training tokens, so the model can
# memorise. The L2 penalty $c_2 \sum w^2$ spreads the evidence over many small weights; the L1
# penalty $c_1 \sum |w|$ sets the weak ones to exactly zero.

# %%
penalised = {
    f"L-BFGS c1={c1} c2={c2}": CrfTagger(best_set.tagger.features, lbfgs(c1, c2))
    for c1, c2 in [(0.01, 0.02), (0.03, 0.02), (0.1, 0.02), (0.03, 0.2)]
}
regularised = {"SGD, as above": best_set, **fit_all(penalised)}
results["crf_regularisation"] = show(score_table(regularised, "training"), "Regularisation")
best_crf = regularised[best_name(regularised)]

# %% [markdown]
# ### The best CRF on the test set
#
# The choices are made. Now, once, we score the test set.

# %%
crf_test = best_crf.tagger.predict(test)
results["crf_best"] = {
    "features": [feature.name for feature in best_crf.tagger.features],
    "training": best_crf.tagger.training,
    **{f"valid_{name}": score for name, score in best_crf.scores.items()},
    **{f"test_{name}": score for name, score in entity_scores(test, crf_test).items()},
}
say(
    f"The best CRF has {len(best_crf.tagger.features)} features ({best_name(feature_sets)}; "
    f"{best_name(regularised)}). "
    + "Test precision {test_precision:.2%}, recall {test_recall:.2%}, F1 {test_f1:.2%}.".format(
        **results["crf_best"]
    )
)
results["crf_report"] = show(type_report(test, crf_test), "CRF: classification report on test")

# %% [markdown]
# ### What did it learn?
#
# A CRF can be read. A weight of +2 multiplies the odds of that tag by $e^2 \approx 7$, other things
# being equal. Read a large weight as a *correction*: an attribute earns one where the rest of the
# evidence misleads, so it is not the same as being the most useful.

# %%
from nerlab.experiments.crf_inspection import strongest

# %%
crf_model = open_crfsuite(best_crf.tagger.learned["model"]).info()
attribute_weights = strongest(crf_model.state_features, ["attribute", "tag"])
entity_weights = attribute_weights[attribute_weights.tag != "O"]
results["crf_weights"] = show(
    entity_weights.groupby(entity_weights.tag.str[2:]).head(4).sort_values("tag", kind="stable"),
    "The four strongest weights for each entity type",
)
transition_weights = strongest(crf_model.transitions, ["tag", "next_tag"])
results["crf_transitions"] = show(
    pd.concat([transition_weights.head(6), transition_weights.tail(6)]),
    "The most and the least favoured transitions",
)

# %% [markdown]
# Many of the weights are the habits of sports pages: `v` stands between two teams, `c` and `b`
# (caught, bowled) come before a cricketer, and a word in capitals followed by a number is a row
# of a league table. Others are memorised accidents: *yellow* two words on marks a place only
# because of tables of soybean prices in Indian towns. That will not carry over to other news.
#
# Nobody told the model the rules of BIOES. The transitions show that it has learnt them: a name
# that has begun should go on or end, with the same type, and it cannot end without beginning.
