# %% [markdown]
# ## 4. Conditional random fields
#
# ### Before any training
#
# Two inputs are still to come: NLTK's stopwords, and the next chapter's pretrained word vectors,
# from `gensim.downloader`. We fetch them now, so that a failed download costs no training time.

# %% tags=["plumbing"]
from ch1_setup import DOWNLOAD_DIR, SAMPLE_RUN, SEED, VECTORS, WORKERS, Path, sources
from ch2_data import example, splits, test, train, valid
from ch3_gazetteer import gazetteer
from nerlab.assignment.output import results, say, show, show_plot
from nerlab.assignment.plots import plot_ablation
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.statistics import corpus_counts, entity_counts
from nerlab.corpus.types import Prediction, sentences_of
from nerlab.resources.download import file_sha256
from nerlab.resources.nltk_source import find_nltk_data

# %%
from nerlab.resources.vector_source import find_vectors, read_vectors

# %%
import nltk

find_nltk_data("corpora/stopwords", DOWNLOAD_DIR)
STOPWORDS = set(nltk.corpus.stopwords.words("english"))
if not SAMPLE_RUN or Path(VECTORS).is_file():  # a sample run downloads nothing
    sources["vectors"] = find_vectors(VECTORS, DOWNLOAD_DIR)
pretrained = read_vectors(sources["vectors"]) if "vectors" in sources else None

# %%
# @title Plumbing: where the inputs came from, and what the corpus holds.
import pandas as pd

origins = [
    (name, f"download folder: {path.name}" if DOWNLOAD_DIR in path.parents else f"yours: {path}")
    for name, path in sources.items()
]
show(pd.DataFrame(origins, columns=["input", "origin"]), "The inputs", "sources")
results["checksums"] = {name: file_sha256(path) for name, path in sources.items() if path.is_file()}
size_table = pd.DataFrame({"split": name, **corpus_counts(part)} for name, part in splits.items())
show(size_table, "The size of each split", "corpus")
type_table = pd.DataFrame({"split": name, **entity_counts(part)} for name, part in splits.items())
show(type_table, "Entities of each type", "entity_types")

# %% [markdown]
# ### How we score
#
# An entity is correct only if its start, its end and its type are all right. *Precision* $P$ is
# the share of the entities found that are correct, and *recall* $R$ the share of the true ones
# that were found. $F_1 = 2PR / (P + R)$ is high only if both are. The measure is strict: a name
# with the wrong type counts twice, as a false find and as a miss. `seqeval` does the counting, and
# the tables show percentages.

# %%
from nerlab.evaluation.scores import entity_scores, print_report

# %% [markdown]
# Why not simply count the right tags? Try a model that finds nothing at all.

# %%
valid_tags = [t for s in sentences_of(valid) for t in entities_to_tags(s.entities, len(s.words))]
outside_share = valid_tags.count("O") / len(valid_tags)
outside_f1 = entity_scores(valid, [[] for _ in sentences_of(valid)])["f1"]
say(f"Tagging every token O gets {outside_share:.1%} of the tags right, and F1 {outside_f1:.0f}.")
results["all_outside"] = {"token_accuracy": outside_share, "valid_f1": outside_f1}

# %% [markdown]
# With other stories in the validation set, every score would be a little different. The **paired
# bootstrap** imitates that. Draw as many documents as there are, with replacement; score both
# models on that draw; and repeat 2,000 times. If the middle 95% of the differences includes zero,
# the difference is *within noise*. We draw whole documents because a story repeats its names, so
# its mistakes come in bunches. This is the one place where we count F1 ourselves: 2,000 calls of
# `seqeval` would take minutes for each comparison.

# %%
from nerlab.evaluation.significance import paired_bootstrap

# %% [markdown]
# Anything with `fit` and `predict` is a tagger. An experiment is a dictionary of named taggers,
# and `run_trials` fits them side by side. It is never given the test set.

# %%
from nerlab.assignment.harness import Trial, best_name, run_trials, score_table

# %%
from itertools import pairwise


def valid_gain(before: Prediction, after: Prediction) -> dict[str, float | str]:
    """Return the gain in validation F1, its 95% interval (`low` to `high`), and a verdict."""
    return paired_bootstrap(valid, before, after, SEED)


def step_table(steps: dict[str, Trial], heading: str) -> pd.DataFrame:
    """Score each step, and compare it with the one before it."""
    rows = [valid_gain(before.found, after.found) for before, after in pairwise(steps.values())]
    gains = pd.DataFrame([{}, *rows], columns=["gain", "low", "high", "verdict"])
    return score_table(steps, heading).join(gains)


# %% [markdown]
# ### What a CRF is
#
# A CRF gives a score to a whole sequence of tags $y$ for a sentence $x$. Each token has a set of
# *attributes* $A_t$, such as `stem=bank` or `starts with a capital`. The model has a weight $w$ for
# each attribute with each tag, and a weight $v$ for each tag following another:
#
# $$s(x, y) = \sum_t ( v_{y_{t-1}, y_t} + \sum_{a \in A_t} w_{a, y_t} )$$
#
# $$P(y \mid x) = \frac{e^{s(x, y)}}{\sum_{y'} e^{s(x, y')}}$$
#
# Training raises the probability of the true tags, less a penalty on large weights. The sum below
# the line runs over every possible tag sequence, but a tag is tied only to its neighbour, so
# dynamic programming finds that sum (the forward algorithm) and the best sequence (Viterbi) in
# time linear in the sentence's length. The transitions $v$ let a sure `E-ORG` on *Corp* pull an
# unknown word before it into the same name. The model sees nothing but the attributes, so all that
# it can ever know is decided by the features that we write.
#
# ### The twenty features
#
# Most are functions of one word. The *stem* lets related words share their evidence. Capitals,
# *prefixes* and *suffixes* say something even about a word that training never saw.

# %%
from nerlab.assignment.spelling import stem

# %% [markdown]
# A word's *shape* keeps only the kind of each character. The *short shape* also forgets the length,
# so that *Lima* and *Johannesburg* look alike.

# %%
from nerlab.assignment.shapes import word_shape

# %% [markdown]
# Some features look beyond the token, and two of these are our own. A CRF only *adds* weights, so
# it cannot discover that a capital matters more between two small words than within a headline; we
# spell that combination out. And though our gazetteer has no types, a name's last word often gives
# one away.

# %%
from nerlab.assignment.context import shape_pattern

# %% [markdown]
# A feature is a name and a function, and `featurize` turns a list of them into attributes. A word
# feature can be read at *offsets*: `word_shape`, read at -1 and +1, gives the neighbours' shapes.

# %%
from nerlab.assignment.attributes import featurize

# %% [markdown]
# Here is the list. To experiment, edit a function or add a line, and run this chapter again.

# %%
from nerlab.assignment.feature_list import assignment_features, extra_features

# %%
features = assignment_features(gazetteer, STOPWORDS) + extra_features(gazetteer)
feature_names = [feature.name for feature in features]
assert len(set(feature_names)) == len(features), "each feature needs a name of its own"

example_table = pd.DataFrame({"word": example.words, "POS": example.pos, "chunk": example.chunks})
example_table["BIOES"] = entities_to_tags(example.entities, len(example.words), "BIOES")
show(example_table, "A training sentence", "example")

position = example.entities[-1].start
told = [", ".join(next(featurize([example], [feature]))[position]) for feature in features]
told_table = pd.DataFrame({"feature": feature_names, "attributes": told}).replace("", "(false)")
show(told_table, f"What the CRF is told about '{example.words[position]}'", "example_attributes")

# %% [markdown]
# ### The model
#
# We compare features under stochastic gradient descent (SGD), which gets close to the best weights
# in a few passes over the data. Every model sees the sentences in the same shuffled order, so two
# models differ by their features and not by their luck. The slower L-BFGS comes in at the end.

# %% tags=["plumbing"]
from nerlab.assignment.crfsuite_support import seed_crfsuite

# %%
from nerlab.assignment.crf import LBFGS_TRAINING, CrfTagger

# %% [markdown]
# ### One feature at a time
#
# We start with the stem alone, and train a new model after each added feature. Steps 1 to 20 are
# the assignment's, and the later ones are ours.

# %%
step_taggers = {f.name: CrfTagger(features[:step], seed=SEED) for step, f in enumerate(features, 1)}
ablation = run_trials(step_taggers, train, valid, WORKERS)

ablation_table = step_table(ablation, "feature")
ablation_table.insert(0, "step", ablation_table.index + 1)
show(ablation_table, "Validation scores after adding each feature", "crf_ablation")
show_plot(plot_ablation(ablation_table), "crf_ablation", "Scores and gains after each feature")

# %% [markdown]
# A step's gain is what the feature adds *to the ones before it*. A feature that comes late gets no
# credit for what an earlier one has already said.
#
# ### The best feature set
#
# So we also ask the opposite question: what is lost without it? Features that say the same thing
# stand in for each other, so we drop them by family. One more model keeps only the steps that
# gained, and two more repeat the last step with other seeds, to show how far a score moves when
# nothing has changed but the order of the sentences.

# %%
FAMILIES = {  # the steps in each
    "stem and word": [1, 21],
    "POS and chunk tags": [2, 3],
    "place in the sentence": [4, 5],
    "case and shape": [6, 7, 8, 9, 10, 11, 14, 17],
    "prefixes and suffixes": [12, 13],
    "neighbours": [16, 18, 19, 22],
    "gazetteer": [20, 23, 24],
    "all steps that gained nothing": list(ablation_table.step[ablation_table.gain <= 0]),
}
drop_taggers = {
    family: CrfTagger([f for step, f in enumerate(features, 1) if step not in steps], seed=SEED)
    for family, steps in FAMILIES.items()
}
drops = run_trials(drop_taggers, train, valid, WORKERS)
full_crf = ablation[feature_names[-1]]
drop_table = pd.DataFrame(
    {"dropped": family, "valid_f1": trial.f1, **valid_gain(full_crf.found, trial.found)}
    for family, trial in drops.items()
)
show(drop_table.sort_values("gain"), "All features but one family", "crf_drops")

seed_taggers = {f"seed {seed}": CrfTagger(features, seed=seed) for seed in (SEED + 1, SEED + 2)}
crf_seeds = {f"seed {SEED}": full_crf} | run_trials(seed_taggers, train, valid, WORKERS)
show(score_table(crf_seeds, "model"), "All features, with three seeds", "crf_seeds")

# %% [markdown]
# The best of these sets may have won by luck, so it meets the full set once more, under L-BFGS,
# which needs no seed. With about as many weights as training tokens, a model can memorise. The L2
# penalty $c_2 \sum w^2$ spreads the evidence over many small weights, and the L1 penalty
# $c_1 \sum |w|$, which SGD lacks, sets the weak ones to zero.

# %%
feature_sets = {f"up to {best_name(ablation)}": ablation[best_name(ablation)]}
feature_sets.update({f"without {family}": trial for family, trial in drops.items()})
results["crf_feature_sets"] = [{"features": n, "valid_f1": t.f1} for n, t in feature_sets.items()]
best_set = feature_sets[best_name(feature_sets)]

finalists = {
    "L-BFGS, all features": CrfTagger(features, LBFGS_TRAINING),
    f"L-BFGS, {best_name(feature_sets)}": CrfTagger(best_set.tagger.features, LBFGS_TRAINING),
}
regularised = run_trials(finalists, train, valid, WORKERS)
regularised[f"SGD, {best_name(feature_sets)}"] = best_set
show(score_table(regularised, "training"), "The finalists", "crf_regularisation")
best_crf = regularised[best_name(regularised)]

# %% [markdown]
# ### The CRF on test
#
# The choices are made. Now, once, we score the test set.

# %%
crf_test = best_crf.tagger.predict(test)
results["crf_report"] = print_report(test, crf_test)
results["crf_best"] = {
    "features": [feature.name for feature in best_crf.tagger.features],
    "training": best_crf.tagger.training,
    **{f"valid_{name}": score for name, score in best_crf.scores.items()},
    **{f"test_{name}": score for name, score in entity_scores(test, crf_test).items()},
}
say(f"The best CRF is: {best_name(regularised)}.")

# %% [markdown]
# ### What did it learn?
#
# A CRF can be read. A weight of +2 multiplies the odds of that tag by $e^2 \approx 7$, other things
# being equal. Read a large weight as a *correction*: an attribute earns one where the rest of the
# evidence misleads, so it is not the same as being the most useful.

# %%
from nerlab.assignment.crf_inspection import strongest

# %%
state_weights = strongest(best_crf.tagger.crf_.state_features_, ["attribute", "tag"])
entity_weights = state_weights[state_weights.tag != "O"]
top_weights = entity_weights.groupby(entity_weights.tag.str[2:]).head(4).sort_values("tag")
show(top_weights, "The four strongest weights for each entity type", "crf_weights")

transitions = strongest(best_crf.tagger.crf_.transition_features_, ["tag", "next_tag"])
extremes = pd.concat([transitions.head(6), transitions.tail(6)])
show(extremes, "The most and the least favoured transitions", "crf_transitions")

# %% [markdown]
# Look for habits of this corpus, such as its sports tables, which will not carry over to other
# news; and, among the transitions, for the rules of BIOES, which nobody told the model.
#
# ### Your own sentence
#
# Raw text has no POS or chunk column, and the programs that made CoNLL's are not ours to run. So
# this cell uses the CRF that was trained without those two; the table above shows what that costs.

# %% tags=["plumbing"]
from nerlab.evaluation.marking import highlighted

# %%
from nerlab.assignment.own_sentence import show_entities

# %%
show_entities(drops["POS and chunk tags"].tagger, "Maria Okafor left Chelsea for a job in Lima.")
