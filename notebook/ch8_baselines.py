# %% [markdown]
# ## 8. Beyond the assignment: from no context to a whole sentence
#
# What does each idea buy? We go back to the simplest tagger there is and add one idea at a time,
# then look closely at the strong CRF's mistakes, and end with all the models in one table.
#
# ### The most frequent tag, and an HMM
#
# Like the last chapter's network, all the models here give each tag a score at each token, and
# leave the choice of a sequence to Viterbi. The first is no more than a dictionary.

# %% tags=["plumbing"]
from dataclasses import replace

import pandas as pd
from ch1_setup import EXTRA_CHAPTERS, RESULTS_FILE, SEED, nltk_folder, pretrained
from ch1_setup import results, sources
from ch2_data import test, train, valid
from ch4_crf import best_crf, best_row, fit_all, step_gains
from ch5_rnn import best_rnn
from ch6_strong_crf import lexicon, strong_crf, strong_steps, strong_tests, train_names
from ch7_bilstm_cnn_crf import deep_best

from nerlab.corpus.conll import read_conll
from nerlab.corpus.statistics import corpus_counts
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores
from nerlab.evaluation.tables import readable
from nerlab.experiments.harness import best_name, score_table
from nerlab.experiments.output import present, say, show, show_plot
from nerlab.experiments.study_plots import plot_tradeoff, plot_windows
from nerlab.experiments.timing import kilobits, timed_prediction
from nerlab.features.strong import strong_templates
from nerlab.files import replacing
from nerlab.models.strong_crf import StrongCrf

# %%
from nerlab.models.most_frequent import MostFrequentTag

# %% [markdown]
# The second, a **hidden Markov model**, tells a story of how the
# sentence was made: each tag was drawn given the tag before it, and each word given its tag.
#
# $$P(x, y) = \prod_t P(y_t \mid y_{t-1}) \, P(x_t \mid y_t)$$
#
# Training is counting. But a count of zero would rule a whole sentence out, so the counts are
# *smoothed*; and an unknown word borrows the counts of rare words with its shape and ending.

# %%
from nerlab.models.hmm import Hmm

# %% [markdown]
# Why does a CRF win? It has the same chain of tags. To find out, we give both models the same
# evidence: first only the word and its shape, then thirty overlapping templates from chapter 6.

# %%
from nerlab.models.naive_hmm import NaiveHmm

# %%
if EXTRA_CHAPTERS:
    evidence = {"word and shape": ["exact", "short"], "30 templates": strong_templates(2)}
    counting_taggers = {
        "Most frequent tag": MostFrequentTag(),
        "HMM without word classes": Hmm(classes=False),
        "HMM": Hmm(),
        **{f"HMM on {n}": NaiveHmm(lexicon=lexicon, templates=t) for n, t in evidence.items()},
        "CRF on word and shape": StrongCrf(lexicon, evidence["word and shape"], 5, SEED),
    }
    counting = fit_all(counting_taggers, workers=1)  # too quick to share out
    counting["CRF on 30 templates"] = strong_steps["wider window and pairs"]
    results["hmm"] = show(score_table(counting, "model"), "Counting against fitting")

# %% [markdown]
# ### One token at a time
#
# A classifier fits its weights together, as a CRF does, but has no chain. This one sees a token's
# lemma and its POS tag, both from NLTK, as two one-hot vectors side by side. Its throughput is in
# *kbps*: thousands of bits of text a second, at eight bits a character, spaces included.

# %%
from nerlab.models.token_classifier import TokenClassifier

# %% tags=["plumbing"]
from nerlab.evaluation.analysis import error_analysis, token_accuracy
from nerlab.evaluation.examples import examples_html, examples_text

# %% [markdown]
# We train it, time it on the test set, and save its figures in a file of their own.

# %%
per_token = {}
if nltk_folder:
    all_sentences = sentences_of(train + valid + test)
    per_token.update(fit_all({"Token classifier": TokenClassifier(nltk_folder)}, workers=1))
    classifier = per_token["Token classifier"].tagger
    token_test, token_seconds = timed_prediction(classifier, test)
    results["token_classifier"] = {
        "corpus_sentences": len(all_sentences),
        "corpus_distinct_tokens": len({w.lower() for s in all_sentences for w in s.words}),
        "tags": len(classifier.learned["tags"]),
        "lemmas_with_UNK": len(classifier.learned["lemmas"]),
        "POS_tags": len(classifier.learned["pos_tags"]),
        "test_token_accuracy": token_accuracy(test, token_test, with_outside=True),
        **{f"test_{name}": score for name, score in entity_scores(test, token_test).items()},
        "inference_seconds": token_seconds,  # NLTK's tagging and lemmas included
        "throughput_kbps": kilobits(test) / token_seconds,
    }
    performance = readable(pd.DataFrame([results["token_classifier"]])).iloc[0]
    show(performance.rename_axis("measure").reset_index(name="value"), "The token classifier")
    with replacing(RESULTS_FILE.with_name("token_classifier_performance.txt")) as token_draft:
        token_draft.write_text(
            f"{performance.to_string()}\n\nScores are percentages; precision, recall and F1 count "
            "whole entities.\nkbps: 1,000 bits of UTF-8 test text a second, NLTK's time included.\n"
        )
    say(
        "Accuracy flatters. This model gets {test_token_accuracy:.1%} of the tags right, mostly by "
        "saying O, while its F1 is {test_f1:.1%}. ".format(**results["token_classifier"])
        + f"Within entities its accuracy is {token_accuracy(test, token_test, False):.1%}."
    )
elif EXTRA_CHAPTERS:
    say("Not run: NLTK's tagger and WordNet need a download, and this is a sample run.")

# %% [markdown]
# ### A window of vectors
#
# Now let the classifier see the neighbours, as GloVe vectors laid end to end, each with its case.
# Logistic regression (LRC) can only add up what each position says. A multi-layer perceptron (MLP)
# has a hidden layer, in which positions and case can combine.

# %%
from nerlab.models.window import WindowClassifier, WindowSettings, vector_table

# %% [markdown]
# Both kinds get windows of one to five words on each side. One more MLP does without the case.

# %%
windows = {}
if EXTRA_CHAPTERS and pretrained:
    glove_table = vector_table(pretrained)
    window_settings = {
        f"{algorithm} ±{size}": WindowSettings(size, hidden)
        for size in range(1, 6)
        for algorithm, hidden in (("LRC", 0), ("MLP", 256))
    } | {"MLP ±2, no case": WindowSettings(2, case=False)}
    window_taggers = {n: WindowClassifier(glove_table, s, SEED) for n, s in window_settings.items()}
    windows.update(fit_all(window_taggers))
    window_table = score_table(windows, "model")
    results["windows"] = show(window_table, "Window classifiers")
    with_case = window_table[:-1].assign(
        task="NER", algorithm=lambda t: t.model.str[:3], window=lambda t: t.model.str[-1].map(int)
    )
    show_plot(plot_windows(with_case, "valid_f1"), "windows")
elif EXTRA_CHAPTERS:
    say("Not run: the pretrained vectors need a download, and this is a sample run.")

# %% [markdown]
# ### Does the tag scheme matter?
#
# Here is chapter 4's best row again, with coarser tags. **IO** has no `B`, so it cannot tell two
# names in a row from one; but it has the fewest tags to tell apart.

# %%
if EXTRA_CHAPTERS:
    scheme_taggers = {scheme: replace(best_row.tagger, scheme=scheme) for scheme in ("IO", "BIO")}
    schemes = fit_all(scheme_taggers) | {"BIOES": best_row}
    results["schemes"] = show(
        score_table(schemes, "scheme").join(step_gains(schemes)), "One CRF under three schemes"
    )

# %% [markdown]
# ### Where the strong CRF goes wrong
#
# One F1 hides a lot. These tables take the strong CRF's answers on the test set apart; they work
# for any model. The *corrected* labels are those of Wang et al. [4], who mended the test set.

# %%
if EXTRA_CHAPTERS:
    mended = read_conll(sources["corrected test"].path) if "corrected test" in sources else None
    results["error_analysis"] = {
        caption: show(table, caption)
        for caption, table in error_analysis(test, strong_tests[0], train_names, mended).items()
    }
    shown = (test, strong_tests[0], 2)  # two of each kind
    present(examples_text(*shown), {"text/html": examples_html(*shown)})

# %% [markdown]
# ### All the models
#
# The times are from this run, and leave out making the lexicon and the vectors. Of the window
# classifiers, the best of each kind on validation is shown; of several seeds, the first.

# %%
if EXTRA_CHAPTERS:
    by_algorithm = [{n: t for n, t in windows.items() if a in n} for a in ("LRC", "MLP") if windows]
    contenders = {
        "Most frequent tag": counting["Most frequent tag"],
        **per_token,
        "HMM": counting["HMM"],
        **{f"Window {best_name(trials)}": trials[best_name(trials)] for trials in by_algorithm},
        "CRF, chapter 4": best_crf,
        "RNN, chapter 5": best_rnn,
        "Strong CRF, chapter 6": strong_crf,
        "BiLSTM-CNN-CRF, chapter 7": deep_best,
    }
    all_models = pd.DataFrame(
        {
            "model": name,
            "valid_f1": trial.f1,
            "test_f1": entity_scores(test, found)["f1"],
            "train_seconds": trial.seconds,
            "tokens_a_second": round(corpus_counts(test)["tokens"] / seconds),
        }
        for name, trial in contenders.items()
        for found, seconds in [timed_prediction(trial.tagger, test)]
    )
    results["all_models"] = show(
        all_models, "Every kind of model, from no context to a whole story"
    )
    show_plot(plot_tradeoff(all_models), "all_models")
