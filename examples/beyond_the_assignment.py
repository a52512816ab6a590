# %% [markdown]
# # Beyond the assignment
#
# [`Project2_Notebook.ipynb`](../Project2_Notebook.ipynb) ends with a recurrent network ahead of a
# CRF. This notebook goes on from there: to a much stronger CRF, to a network that has a CRF inside
# it, and back to the classic baselines. It imports its code from `nerlab`, and `make example` runs
# it. Scores are percentages. Choices are made on the validation set, and each claim is checked
# against the run, with its figures.

# %%
import os
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1", CUDA_VISIBLE_DEVICES="-1")
os.environ.update(KERAS_BACKEND="tensorflow", TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3")

import nltk
import pandas as pd
from gensim.models import KeyedVectors

import nerlab
from nerlab.assignment.claims import check
from nerlab.assignment.crf import LBFGS_TRAINING, CrfTagger
from nerlab.assignment.feature_list import assignment_features, extra_features
from nerlab.assignment.harness import best_name, run_trials, score_table
from nerlab.assignment.output import present, say, show, show_plot
from nerlab.assignment.rnn import RnnTagger
from nerlab.assignment.rnn_network import Architecture
from nerlab.assignment.rnn_training import Schedule
from nerlab.assignment.shapes import short_word_shape
from nerlab.corpus.statistics import corpus_counts, entity_counts
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.analysis import error_analysis, token_accuracy
from nerlab.evaluation.counts import known_names, novelty_scores
from nerlab.evaluation.report import examples_html
from nerlab.evaluation.scores import entity_scores
from nerlab.evaluation.significance import paired_bootstrap
from nerlab.evaluation.tables import readable
from nerlab.experiments.plots import plot_tradeoff, plot_windows
from nerlab.experiments.timing import kilobits, timed_prediction
from nerlab.features.keys import look_up, text_keys
from nerlab.features.lexicon.building import build_lexicon
from nerlab.features.template_sets import STRONG_FEATURES, strong_templates
from nerlab.features.word_columns import LEVELS
from nerlab.files import write_file
from nerlab.gazetteer.building import build_gazetteer
from nerlab.gazetteer.matching import Gazetteer
from nerlab.models.baselines.counting import Hmm, MostFrequentTag, NaiveBayesHmm
from nerlab.models.baselines.token_classifier import TokenClassifier
from nerlab.models.baselines.window import WindowClassifier, WindowSettings, vector_table
from nerlab.models.bilstm_crf.model import BiLstmCrf
from nerlab.models.crf.model import Crf
from nerlab.resources.conll_source import downloaded_splits
from nerlab.resources.corrected_test import find_corrected_test
from nerlab.resources.folder import download_folder
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.vectors import load_vectors
from nerlab.resources.wiki_source import find_pages

# %%
SEED, WORKERS = 0, 2
folder = download_folder()
train, valid, test = map(nerlab.read_conll, downloaded_splits(folder, "").values())
corrected_test = nerlab.read_conll(find_corrected_test(folder))
pages, glove = find_pages([], folder, WORKERS), load_vectors()
find_nltk_data("corpora/stopwords", folder)
gazetteer_names, _ = build_gazetteer(pages, WORKERS)
train_names = known_names(train)


def valid_gain(before, after):
    """Compare two trials on the validation set, by the paired bootstrap."""
    return paired_bootstrap(valid, before.found, after.found, SEED)


def step_table(steps, heading):
    """Score each step, also on names that training lacks, and compare it with the one before."""
    table = score_table(steps, heading)
    unseen = [novelty_scores(valid, trial.found, train_names)["unseen"] for trial in steps.values()]
    table["unseen_f1"] = [scores["f1"] for scores in unseen]
    return table.join(pd.DataFrame([{}, *(valid_gain(*pair) for pair in pairwise(steps.values()))]))


# %% [markdown]
# ## 1. A stronger CRF
#
# The RNN beat the CRF, but it had GloVe's six billion words behind it, and the CRF had not. How far
# does a CRF get if it is told as much? We give it word vectors, a gazetteer with types, and the
# rest of the story that a sentence is in. We take the POS and chunk tags *away*, so that it can tag
# raw text.
#
# ### Columns, positions and templates
#
# With so many features, calling a function for each token would be slow. So the corpus is laid end
# to end, and a feature is worked out for all tokens at once.
#
# - A **column** is one number for each word: a hash of its suffix, say, or its cluster.
# - A **position** tells each token where to look: one word back, or at this word's previous
#   mention in the story. News gives a name in full once and then shortens it, so the most useful is
#   a word's *fullest* mention. A lone *Washington* is a person if the story has a *Booker
#   Washington*.
# - A **template** reads columns at positions, and joins what it finds into one attribute.
#   `kind word@-1` is the token's guessed type together with the word before it.

# %%
groups = pd.DataFrame(
    {"group": group, "templates": " ".join(templates.split())}
    for group, templates in STRONG_FEATURES.items()
)
show(groups, "The templates, in the order in which they are added")

# %% [markdown]
# ### A lexicon from vectors and pages
#
# A CRF wants categories, not vectors. *k*-means puts words with similar vectors in one **cluster**,
# so that a weight learnt for *Paris* applies to *Lyon*. GloVe is in lower case, so Wikipedia's
# running text supplies what is missing: cased Word2Vec vectors, and each word's **usual case**,
# which says what to make of a capital in a headline.
#
# The pages do not say what type a name has, but they give it away. A place is linked after *in*, a
# person before *was*, and a link to a club leads to a title that ends in *F.C.* A few thousand of
# these names are also entities in our training set. A small classifier learns from those, and then
# **guesses a type** for all the others; a second does the same for single words. No item is judged
# by a classifier that saw its label, or the CRF would learn to trust the guesses far too much.

# %%
lexicon = build_lexicon(pages, gazetteer_names, glove, train, SEED, WORKERS)

words = ["kowalski", "ljubljana", "nvidia", "flemish", "bush", "tomb"]
entries = look_up(lexicon["words"], text_keys(words))
guesses = ["unknown", "no name", *entity_counts(train)]
entry_table = pd.DataFrame(
    {
        "word": words,
        "GloVe cluster": entries["glove256"],
        "usual case (1 small, 6 capital)": entries["usual_case"],
        "guess": [guesses[(guess + LEVELS - 1) // LEVELS] for guess in entries["guess"]],
    }
)
show(entry_table, f"Six of the lexicon's {len(lexicon['words']['keys']):,} words")

# %% [markdown]
# ### What each addition gains
#
# This is the CRF of `nerlab train`, without its typo augmentation and its second, caseless set of
# weights. Eight groups make eight models, and the last is trained with two more seeds as well.

# %%
plain_crf = Crf(resources=lexicon, typos=False, caseless=False, seed=SEED)
group_taggers = {
    group: replace(plain_crf, templates=strong_templates(step))
    for step, group in enumerate(STRONG_FEATURES, start=1)
}
strong_steps = run_trials(group_taggers, train, valid, WORKERS)
strong_table = step_table(strong_steps, "added")
show(strong_table, "Validation scores after adding each group")

strong_crf = strong_steps["the rest of the story"]
other_seeds = {f"seed {seed}": replace(plain_crf, seed=seed) for seed in (SEED + 1, SEED + 2)}
strong_seeds = {f"seed {SEED}": strong_crf} | run_trials(other_seeds, train, valid, WORKERS)
strong_tests = [trial.tagger.predict(test) for trial in strong_seeds.values()]
test_scores = pd.DataFrame(entity_scores(test, found) for found in strong_tests).add_prefix("test_")
seed_table = score_table(strong_seeds, "model").join(test_scores)
show(seed_table, "The strong CRF with every seed")
say(
    f"Mean validation F1 {seed_table.valid_f1.mean():.2%} ± {seed_table.valid_f1.std():.2%}; "
    f"mean test F1 {seed_table.test_f1.mean():.2%} ± {seed_table.test_f1.std():.2%}."
)

gains = strong_table.set_index("added").gain
check(
    "Knowledge of words, from GloVe's clusters, is the largest gain",
    gains.idxmax() == "GloVe clusters",
    gains.nlargest(2).to_dict(),
)

# %% [markdown]
# Many sets of templates were tried on the validation set, so that score is flattering. The test
# score had no such help.
#
# ## 2. A BiLSTM-CNN-CRF
#
# The assignment's network has two blind spots that a CRF has not. It cannot look inside a word, and
# it picks each tag without regard to the next. The design of Ma and Hovy [2] mends both:
#
# > letters → **CNN** → joined to the word's vector, case and gazetteer inputs → **BiLSTM** →
# > a score for each tag → **CRF**
#
# The **character CNN** learns its own prefixes and suffixes: a filter is a pattern of three letters
# that is tried at every place in the word. The **CRF layer** has a CRF's loss, with the network's
# scores $s_t$ in place of the sums of weights. With 17 tags, a sentence of 20 words has $17^{20}$
# tag sequences, and the *forward algorithm* adds them all up in 20 steps. Let $\alpha_t(j)$ be the
# logarithm of the total over all beginnings that have tag $j$ at token $t$:
#
# $$\alpha_t(j) = s_t(j) + \log \sum_i e^{\alpha_{t-1}(i) + v_{i,j}}$$
#
# Every step can be differentiated, so the transitions $v$ and the network are trained together. To
# tag, *Viterbi* does the same with a maximum in place of the sum. Two switches make four models, so
# each part is measured twice: with the other, and without it.

# %%
glove_table = vector_table(glove)
whole = BiLstmCrf(resources=lexicon | {"vectors": glove_table}, seed=SEED)
network_taggers = {
    "BiLSTM": replace(whole, characters=False, crf=False),
    "BiLSTM-CNN": replace(whole, crf=False),
    "BiLSTM-CRF": replace(whole, characters=False),
    "BiLSTM-CNN-CRF": whole,
}
networks = run_trials(network_taggers, train, valid, WORKERS)
network_table = step_table(networks, "model").loc[:, :"unseen_f1"]
show(network_table, "Validation scores of the four networks")

additions = [
    ("characters", "BiLSTM", "BiLSTM-CNN"),
    ("characters", "BiLSTM-CRF", "BiLSTM-CNN-CRF"),
    ("CRF", "BiLSTM", "BiLSTM-CRF"),
    ("CRF", "BiLSTM-CNN", "BiLSTM-CNN-CRF"),
]
part_gains = pd.DataFrame(
    {"added": part, "to": old, **valid_gain(networks[old], networks[new])}
    for part, old, new in additions
)
show(part_gains, "What each part adds: paired bootstrap, 95% intervals")
mean_gains = part_gains.groupby("added").gain.mean()
check(
    "The CRF layer adds more than the characters do",
    mean_gains["CRF"] > mean_gains["characters"],
    mean_gains.to_dict(),
)

# %% [markdown]
# A network that tags each token alone leaves fragments of names, and each fragment is a false
# entity. The characters come late in the queue: the case inputs already say what spelling says
# best. Ma and Hovy report 91.2 on test with no gazetteer, so this short run is not the limit.
#
# ## 3. From no context to a whole sentence
#
# ### The most frequent tag, and an HMM
#
# The simplest tagger is a dictionary. A **hidden Markov model** tells a story of how the sentence
# was made: each tag was drawn given the tag before it, and each word given its tag.
#
# $$P(x, y) = \prod_t P(y_t \mid y_{t-1}) \, P(x_t \mid y_t)$$
#
# Training is counting. But a count of zero would rule a whole sentence out, so the counts are
# *smoothed*; and an unknown word borrows the counts of rare words with its shape and ending. Why
# does a CRF win, with the same chain of tags? To find out, we give both the same evidence: first
# only the word and its shape, then thirty overlapping templates.

# %%
few, thirty = ["exact", "short"], strong_templates(2)
counting_taggers = {
    "Most frequent tag": MostFrequentTag(),
    "HMM without word classes": Hmm(classes=False),
    "HMM": Hmm(),
    "HMM on word and shape": NaiveBayesHmm(resources=lexicon, templates=few),
    "HMM on 30 templates": NaiveBayesHmm(resources=lexicon, templates=thirty),
    "CRF on word and shape": replace(plain_crf, templates=few),
}
counting = run_trials(counting_taggers, train, valid, workers=1)
counting["CRF on 30 templates"] = strong_steps["wider window and pairs"]
show(score_table(counting, "model"), "Counting against fitting")

chain_gain = counting["HMM without word classes"].f1 - counting["Most frequent tag"].f1
check("A chain of tags is worth over ten points", chain_gain > 0.1, {"gain": chain_gain})
lifts = {
    kind: counting[f"{kind} on 30 templates"].f1 - counting[f"{kind} on word and shape"].f1
    for kind in ("CRF", "HMM")
}
check("Overlapping features lift the CRF far more", lifts["CRF"] > 2 * lifts["HMM"], lifts)

# %% [markdown]
# So a CRF wins because it can *use* more. The HMM counts one capital many times over.
#
# ### One token at a time
#
# A classifier fits its weights together, as a CRF does, but has no chain. This one sees a token's
# lemma and its POS tag, both from NLTK, as two one-hot vectors side by side. Its throughput is in
# *kbps*: thousands of bits of text a second, at eight bits a character, spaces included.

# %%
per_token = run_trials({"Token classifier": TokenClassifier()}, train, valid, workers=1)
classifier = per_token["Token classifier"].tagger
token_test, token_seconds = timed_prediction(classifier, test)
all_sentences = sentences_of(train + valid + test)
figures = {
    "corpus_sentences": len(all_sentences),
    "corpus_distinct_tokens": len({word.lower() for s in all_sentences for word in s.words}),
    "tags": len(classifier.state_.tags),
    "lemmas_with_UNK": len(classifier.state_.lemmas),
    "POS_tags": len(classifier.state_.pos_tags),
    "test_token_accuracy": token_accuracy(test, token_test, with_outside=True),
    **{f"test_{name}": score for name, score in entity_scores(test, token_test).items()},
    "inference_seconds": token_seconds,  # NLTK's tagging and lemmas included
    "throughput_kbps": kilobits(test) / token_seconds,
}
performance = (
    f"{readable(pd.DataFrame([figures])).iloc[0].to_string()}\n\n"
    "Scores are percentages; precision, recall and F1 count whole entities.\n"
    "kbps: 1,000 bits of UTF-8 test text a second, NLTK's time included.\n"
)
print(performance)
write_file(Path("../exports/token_classifier_performance.txt"), performance.encode())
check(
    "Accuracy flatters, since most tags are O",
    figures["test_token_accuracy"] > figures["test_f1"] + 0.2,
    {"accuracy": figures["test_token_accuracy"], "F1": figures["test_f1"]},
)

# %% [markdown]
# ### A window of vectors
#
# Now let the classifier see the neighbours, as GloVe vectors laid end to end, each with its case.
# Logistic regression (LRC) can only add up what each position says. A multi-layer perceptron (MLP)
# has a hidden layer, in which positions and case can combine. Both get windows of one to five words
# on each side, and one more MLP does without the case.

# %%
settings = {
    f"{algorithm} ±{size}": WindowSettings(size, hidden)
    for size in range(1, 6)
    for algorithm, hidden in (("LRC", 0), ("MLP", 256))
} | {"MLP ±2, no case": WindowSettings(2, case=False)}
window_taggers = {
    name: WindowClassifier(resources=glove_table, settings=own, seed=SEED)
    for name, own in settings.items()
}
windows = run_trials(window_taggers, train, valid, WORKERS)
window_table = score_table(windows, "model")
show(window_table, "Window classifiers")

with_case = window_table[:-1].assign(task="NER")
with_case["algorithm"], with_case["window"] = (
    with_case.model.str[:3],
    with_case.model.str[-1].map(int),
)
show_plot(plot_windows(with_case, "valid_f1"), "windows", "Validation F1 by the window's size")
check(
    "The hidden layer is worth far more than a wider window",
    windows["MLP ±1"].f1 > max(windows["LRC ±5"].f1 + 0.05, windows["MLP ±5"].f1 - 0.01),
    {name: windows[name].f1 for name in ("MLP ±1", "MLP ±5", "LRC ±5")},
)

# %% [markdown]
# ### Does the tag scheme matter?
#
# Here is the assignment's CRF, with all its features, under coarser tags. **IO** has no `B`, so it
# cannot tell two names in a row from one; but it has the fewest tags to tell apart.

# %%
gazetteer, stopwords = Gazetteer(gazetteer_names), set(nltk.corpus.stopwords.words("english"))
features = assignment_features(gazetteer, stopwords) + extra_features(gazetteer)
scheme_taggers = {s: CrfTagger(features, seed=SEED, scheme=s) for s in ("IO", "BIO", "BIOES")}
schemes = run_trials(scheme_taggers, train, valid, WORKERS)
show(step_table(schemes, "scheme"), "One CRF under three schemes")
scheme_f1 = {name: trial.f1 for name, trial in schemes.items()}
check(
    "The scheme moves F1 by less than a point",
    max(scheme_f1.values()) - min(scheme_f1.values()) < 0.01,
    scheme_f1,
)

# %% [markdown]
# ### Where the strong CRF goes wrong
#
# One F1 hides a lot. These tables take the strong CRF's answers on the test set apart; `nerlab
# evaluate --report` makes them for any model. The *corrected* labels are those of Wang et al. [1].

# %%
for caption, table in error_analysis(test, strong_tests[0], train_names, corrected_test).items():
    show(table, caption)
_ = present("Mistakes, drawn at random", {"text/html": examples_html(test, strong_tests[0], 2)})

# %% [markdown]
# ### All the models
#
# The assignment's two winners are trained again here, with one seed each. The times are from this
# run, and leave out making the lexicon and the vectors. Of the window classifiers, the best of each
# kind on validation is shown.

# %%
vectors = KeyedVectors(glove.table.shape[1])
vectors.add_vectors(glove.words, glove.table)
extra_inputs = {
    "case": lambda sentence: [short_word_shape(word)[:4] for word in sentence.words],
    "gazetteer": lambda sentence: gazetteer.places(sentence.words),
    "POS": lambda sentence: sentence.pos,
}
shape, schedule = Architecture("LSTM", 64, 128, dropout=0.25), Schedule(8, 1024, 0.01)
assignment_taggers = {
    "The assignment's RNN": RnnTagger(shape, vectors, extra_inputs, schedule, SEED),
    "The assignment's CRF": CrfTagger(features, LBFGS_TRAINING),
}
by_algorithm = [{n: t for n, t in windows.items() if name in n} for name in ("LRC", "MLP")]
contenders = {
    "Most frequent tag": counting["Most frequent tag"],
    **per_token,
    "HMM": counting["HMM"],
    **{f"Window {best_name(trials)}": trials[best_name(trials)] for trials in by_algorithm},
    **run_trials(assignment_taggers, train, valid, WORKERS),
    "Strong CRF": strong_crf,
    "BiLSTM-CNN-CRF": networks["BiLSTM-CNN-CRF"],
}
timed = {name: timed_prediction(trial.tagger, test) for name, trial in contenders.items()}
all_models = pd.DataFrame(
    {
        "model": name,
        "valid_f1": trial.f1,
        "test_f1": entity_scores(test, timed[name][0])["f1"],
        "train_seconds": trial.seconds,
        "tokens_a_second": round(corpus_counts(test)["tokens"] / timed[name][1]),
    }
    for name, trial in contenders.items()
)
show(all_models, "Every kind of model, from no context to a whole story")
show_plot(plot_tradeoff(all_models), "all_models", "Test F1 against training time and speed")

# %%
pairs = [("The assignment's RNN", "Strong CRF"), ("Strong CRF", "BiLSTM-CNN-CRF")]
comparisons = pd.DataFrame(
    {
        "comparison": f"{new} over {old}",
        **paired_bootstrap(test, timed[old][0], timed[new][0], SEED),
    }
    for old, new in pairs
)
show(comparisons, "On the test set: paired bootstrap, 95% intervals")
check(
    "Told as much, a CRF passes the RNN, and is within a point of the BiLSTM-CNN-CRF",
    comparisons.gain[0] > 0 and abs(comparisons.gain[1]) < 0.01,
    dict(zip(comparisons.comparison, comparisons.gain, strict=True)),
)

# %% [markdown]
# **What a model is told matters more here than what kind of model it is.** The `nerlab` command
# goes one step further: a large pretrained model labels far more text than people have, and a
# small, fast network learns from that.
#
# ## References
#
# 1. Z. Wang, J. Shang, L. Liu, L. Lu, J. Liu and J. Han (2019). *CrossWeigh: Training Named Entity
#    Tagger from Imperfect Annotations.* EMNLP 2019.
# 2. X. Ma and E. Hovy (2016). *End-to-end Sequence Labeling via Bi-directional LSTM-CNNs-CRF.*
#    ACL 2016.
