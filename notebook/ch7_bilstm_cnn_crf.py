# %% [markdown]
# ## 7. Beyond the assignment: a BiLSTM-CNN-CRF
#
# Chapter 5's network has two blind spots that a CRF has not. It cannot look inside a word, and it
# picks each tag without regard to the next. The design of Ma and Hovy [5] mends both:
#
# > letters → **CNN** → joined to the word's vector, case and gazetteer inputs → **BiLSTM** →
# > a score for each tag → **CRF**
#
# We build it with a switch on each of the two new parts, and measure what each adds.
#
# ### The inputs
#
# A token brings its GloVe vector, its letters, and some *categories*: templates from chapter 6 that
# tell its case and what the typed gazetteer knows of it, here and at its fullest mention. Each
# value of a category has a learnt vector, and these are added up. There are no POS tags.

# %% tags=["plumbing"]
from dataclasses import replace

import pandas as pd
from ch1_setup import EXTRA_CHAPTERS, SEED, results
from ch2_data import test, valid
from ch4_crf import fit_all, valid_gain
from ch6_strong_crf import glove, lexicon, train_names

from nerlab.evaluation.novelty import novelty_scores
from nerlab.evaluation.scores import entity_scores
from nerlab.experiments.harness import score_table
from nerlab.experiments.output import say, show

# %%
from nerlab.models.deep_inputs import make_batches

# %% [markdown]
# ### A CRF as a layer
#
# The loss is chapter 4's, with the network's scores $s_t$ in place of the sums of weights:
#
# $$-\log P(y \mid x) = \log \sum_{y'} e^{\text{score}(x, y')} - \text{score}(x, y)
# \qquad \text{score}(x, y) = \sum_t \left( v_{y_{t-1},\, y_t} + s_t(y_t) \right)$$
#
# With 17 tags, a sentence of 20 words has $17^{20}$ sequences $y'$. The **forward algorithm** adds
# them all up in 20 steps. Let $\alpha_t(j)$ be the logarithm of the total over all beginnings that
# have tag $j$ at token $t$. Each of those continues a beginning that is one token shorter:
#
# $$\alpha_t(j) = s_t(j) + \log \sum_i e^{\alpha_{t-1}(i) + v_{i,\,j}}$$
#
# Every step can be differentiated, so the transitions and the network are trained together.

# %%
from nerlab.models.crf_layer import CrfLayer

# %% [markdown]
# ### The network
#
# The **character CNN** learns its own prefixes and suffixes. A filter is a pattern of three letters
# that is tried at every place in the word; it might come to respond to *-ov* or to *Mc*.

# %%
from nerlab.models.deep_network import DeepNetwork

# %% [markdown]
# To tag, we need the best sequence and not the sum. The **Viterbi algorithm** is the forward
# algorithm with a maximum in place of the sum: the best path to a tag at token $t$ is the best path
# to *some* tag at $t-1$, plus one step.
#
# $$\text{best}_t(j) = s_t(j) + \max_i \left( \text{best}_{t-1}(i) + v_{i,\,j} \right)$$

# %% tags=["plumbing"]
from nerlab.models.compiling import compiled_after

# %%
from nerlab.models.chain import ChainTagger

# %% [markdown]
# Our tagger supplies the scores and the transitions. It trains with chapter 5's update step.

# %%
from nerlab.models.deep_tagger import DeepTagger

# %% [markdown]
# ### What the characters and the CRF each add
#
# Two switches make four models, so each part is measured twice: with the other, and without it.

# %%
if EXTRA_CHAPTERS:
    whole_network = DeepTagger(lexicon, glove, seed=SEED)
    deep_trials = fit_all(
        {
            "BiLSTM": replace(whole_network, characters=False, crf=False),
            "BiLSTM-CNN": replace(whole_network, crf=False),
            "BiLSTM-CRF": replace(whole_network, characters=False),
            "BiLSTM-CNN-CRF": whole_network,
        }
    )
    deep_table = score_table(deep_trials, "model")
    deep_table["unseen_f1"] = [
        novelty_scores(valid, trial.found, train_names)["unseen"]["f1"]
        for trial in deep_trials.values()
    ]
    results["deep_ablation"] = show(deep_table, "Validation scores of the four networks")
    additions = [
        ("characters", "BiLSTM", "BiLSTM-CNN"),
        ("characters", "BiLSTM-CRF", "BiLSTM-CNN-CRF"),
        ("CRF", "BiLSTM", "BiLSTM-CRF"),
        ("CRF", "BiLSTM-CNN", "BiLSTM-CNN-CRF"),
    ]
    results["deep_gains"] = show(
        pd.DataFrame(
            {"added": part, "to": old, **valid_gain(deep_trials[old].found, deep_trials[new].found)}
            for part, old, new in additions
        ),
        "What each part adds: paired bootstrap, 95% intervals",
    )

# %% [markdown]
# The whole network is the one that we set out to build, so it alone meets the test set.

# %%
if EXTRA_CHAPTERS:
    deep_best = deep_trials["BiLSTM-CNN-CRF"]
    deep_test = deep_best.tagger.predict(test)
    results["deep_best"] = {"valid_f1": deep_best.f1} | {
        f"test_{name}": score for name, score in entity_scores(test, deep_test).items()
    }
    say(
        "The BiLSTM-CNN-CRF, with one seed: test precision {test_precision:.2%}, recall "
        "{test_recall:.2%}, F1 {test_f1:.2%}.".format(**results["deep_best"])
    )
