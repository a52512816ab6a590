# %% [markdown]
# ## 5. Recurrent neural networks
#
# The CRF knew only what our features told it, within two words of the token. A recurrent network
# learns its own features and can carry them across the sentence. It has three parts.
#
# 1. An **Embedding** turns each word into a vector $x_t$. Words with similar vectors are treated
#    alike, so what is learnt about *Paris* carries over to *Lyon*.
# 2. A **recurrent layer** reads the vectors in order and keeps a summary $h_t$ of what it has read.
#    We run one from each end and join the two, since the clue may come after the name.
# 3. **Dense** layers, the same at every token (`TimeDistributed`), turn the summary into a
#    probability for each tag.
#
# A **SimpleRNN** rewrites its whole summary at every word, so old evidence fades quickly:
#
# $$h_t = \tanh(W x_t + U h_{t-1} + b)$$
#
# An **LSTM** keeps a memory $c_t$ and learns *gates*, numbers from 0 to 1, for what to keep
# ($f_t$), what to write ($i_t$) and what to show ($o_t$). While $f_t$ is near 1, evidence and
# gradients pass along unharmed. The price is four times as many recurrent weights.
#
# $$c_t = f_t \odot c_{t-1} + i_t \odot \tanh(W x_t + U h_{t-1} + b)
# \qquad h_t = o_t \odot \tanh(c_t)$$
#
# ### Numbers and padding
#
# A network reads rectangles of integers. Words get ids, the $n$ tags map to $0 \ldots n-1$, and the
# shorter sentences of a batch are *padded*: their words with id 0 and their tags with `O`. Padding
# everything to the longest sentence would make most of the work padding, and cutting sentences
# would lose entities. So we batch sentences of similar length, and pad each batch only as far as
# it needs.

# %%
from dataclasses import replace

import pandas as pd
from ch1_setup import SEED, pretrained, results
from ch2_data import test, train, valid
from ch3_gazetteer import gazetteer
from ch4_crf import fit_all, step_gains

from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores, type_report
from nerlab.experiments.harness import best_name, score_table
from nerlab.experiments.output import say, show, show_plot
from nerlab.experiments.plots import plot_learning
from nerlab.models.rnn_inputs import length_batches, number_labels, pad_ids

# %%
toy_tags = [["B-PER", "E-PER", "O", "S-LOC"], ["S-LOC", "O"]]
toy_labels = number_labels(toy_tags)
print(toy_labels, pad_ids(toy_tags, toy_labels, filler=toy_labels["O"]), sep="\n")

lengths = [len(sentence.words) for sentence in sentences_of(train)]
batched = sum(len(b) * lengths[b[-1]] for b in length_batches(lengths, 2048))
results["padding_share"] = {
    "one_length": 1 - sum(lengths) / (len(lengths) * max(lengths)),
    "batched": 1 - sum(lengths) / batched,
}
say(
    "Padded to the longest sentence, {one_length:.0%} of the training input would be padding. "
    "In batches of similar length it is {batched:.0%}.".format(**results["padding_share"])
)

# %% [markdown]
# ### The network
#
# The recurrent layers are Keras's. On a CPU its LSTM spends most of its time starting small
# operations, dozens at every token, so we give it a faster loop. The weights, the states and the
# gradients stay the same, and `layers.LSTM` would do in its place, only more slowly.

# %%
from nerlab.models.recurrent import both_ways

# %% [markdown]
# Padding must not change any result. It is kept out in three places: a mask in the recurrent
# layer, a weight of zero in the loss, and a cut back to the true length before scoring.

# %%
from nerlab.models.rnn_network import build_network

# %% [markdown]
# Training changes the weights a little after each batch, by **Adam**, which gives every weight a
# step size of its own. The rate rises at first, and then falls so that the weights can settle.

# %%
from nerlab.models.updates import Schedule

# %% [markdown]
# The loss is the cross-entropy, the mean of $-\log P(\text{true tag})$ over real tokens.
# Two kinds of noise keep the network from memorising. *Dropout* zeroes random numbers inside it.
# *Word dropout* hides whole words. Every training word is in the vocabulary, so without it the
# network would never meet an unknown word, and never learn to rely on context.

# %%
from nerlab.models.rnn_training import train_epochs

# %% [markdown]
# The tagger puts these together. Whatever the embeddings start from, training goes on to adjust
# them, so the only difference between the three kinds below is their starting point. Read `fit`
# first: it numbers the words, makes the batches, and keeps the best epoch. `reader` does the
# tagging, after each epoch and at the end.

# %%
from nerlab.models.rnn import RnnTagger

# %% [markdown]
# ### Three starting points for the embeddings
#
# - **Random**: all that the network knows about a word it must learn from the entity tags.
# - **Word2Vec**, trained here from scratch on the training sentences, without their tags.
# - **Pretrained**, through `gensim.downloader`: by default GloVe, with 400,000 words learnt from
#   six billion tokens of Wikipedia and news.

# %%
from nerlab.models.word2vec import train_word2vec

# %%
embeddings = {"random": None, "word2vec": train_word2vec(train, size=50, seed=SEED)}
if pretrained:
    embeddings["pretrained"] = pretrained
else:
    say("Not run: the pretrained vectors need a download, and this is a sample run.")

name_words = pd.Series(
    [w.lower() for s in sentences_of(valid) for e in s.entities for w in s.words[e.start : e.end]]
)
results["embeddings"] = show(
    pd.DataFrame(
        {"vectors": name, "words": len(v.words), "coverage": name_words.isin(v.words).mean()}
        for name, v in embeddings.items()
        if v
    ),
    "How many of the words in validation entities have a vector",
)

# %% [markdown]
# ### The grid of 24
#
# Three embeddings × two cells × two recurrent sizes × two Dense sizes. Every model is trained on
# the full training set with the same short schedule, and sees only lower-cased words. Because all
# combinations are run, each factor's effect is an average over many pairs of models, which is far
# steadier than any one comparison.

# %%
from nerlab.experiments.rnn_study import extra_inputs, factor_effects, grid_design, grid_taggers

# %%
grid = fit_all(grid_taggers(embeddings, SEED))

grid_table = grid_design().join(score_table(grid, "model").set_index("model"))
if not pretrained:
    grid_table["status"] = ["run" if name in grid else "not run" for name in grid_table.index]
results["rnn_grid"] = show(grid_table, "Validation scores of the grid")
results["rnn_factors"] = show(factor_effects(grid_table.dropna()), "The effect of each factor")

results["rnn_curves"] = {name: trial.tagger.learned["history"] for name, trial in grid.items()}
curves_by_embedding = {
    embedding: [results["rnn_curves"][name] for name in rows.index]
    for embedding, rows in grid_table.dropna().groupby("embedding", sort=False)
}
show_plot(plot_learning(curves_by_embedding), "rnn_grid")

# %% [markdown]
# ### Adding case, POS and the gazetteer
#
# These networks cannot tell *Bush* from *bush*. We give the best one three more inputs, one at a
# time. Each is a category with a small embedding of its own, joined to the word's vector. As with
# the CRF, we also repeat the starting model with other seeds.

# %%
grid_best = grid[best_name(grid)]
say(f"The best of the grid is {best_name(grid)}, with F1 {100 * grid_best.f1:.2f}.")

inputs = extra_inputs(gazetteer)
input_taggers = {
    f"+ {extra.name}": replace(grid_best.tagger, extras=inputs[:count])
    for count, extra in enumerate(inputs, start=1)
}
repeats = {f"seed {seed}": replace(grid_best.tagger, seed=seed) for seed in (SEED + 1, SEED + 2)}
further = fit_all(repeats | input_taggers)
input_steps = {"words only": grid_best} | {name: further[name] for name in input_taggers}
grid_seeds = {f"seed {SEED}": grid_best} | {name: further[name] for name in repeats}

input_table = score_table(input_steps, "inputs").join(step_gains(input_steps))
results["rnn_inputs"] = show(input_table, "Validation scores after adding each input")
results["rnn_grid_seeds"] = show(score_table(grid_seeds, "model"), "Words only, with three seeds")

# %% [markdown]
# ### The best RNN on the test set
#
# The short schedule is enough to rank models, but not to get the most from one. The winner is
# trained afresh for longer, in smaller batches and with more dropout. One run could be lucky, so
# we train it with several seeds and report them all. The classification report is for the first
# seed, not the best.

# %%
long_schedule = Schedule(10, batch_tokens=1024, learning_rate=0.01, dropout=0.4, word_dropout=0.1)
winner = replace(input_steps[best_name(input_steps)].tagger, schedule=long_schedule)
final_taggers = {f"seed {seed}": replace(winner, seed=seed) for seed in range(SEED, SEED + 4)}
finals = fit_all(final_taggers)
results["rnn_final_curves"] = {name: t.tagger.learned["history"] for name, t in finals.items()}
show_plot(plot_learning({n: [h] for n, h in results["rnn_final_curves"].items()}), "rnn_best")

# %%
final_tests = [trial.tagger.predict(test) for trial in finals.values()]
test_scores = pd.DataFrame(entity_scores(test, found) for found in final_tests).add_prefix("test_")
final_table = score_table(finals, "model").drop(columns="seconds").join(test_scores)
results["rnn_best"] = {
    "model": best_name(grid),
    "inputs": ["words", *(extra.name for extra in winner.extras)],
    "schedule": long_schedule._asdict(),
    "seeds": show(final_table, "The best RNN with every seed"),
    **final_table.mean(numeric_only=True),
    **final_table[["valid_f1", "test_f1"]].std().add_suffix("_spread"),
}
say(
    f"The best RNN is {best_name(grid)} on {', '.join(results['rnn_best']['inputs'])}. "
    + "Mean test precision {test_precision:.2%}, recall {test_recall:.2%}, F1 {test_f1:.2%} "
    "(standard deviation {test_f1_spread:.2%}).".format(**results["rnn_best"])
)

best_rnn, rnn_test = finals[f"seed {SEED}"], final_tests[0]
results["rnn_report"] = show(type_report(test, rnn_test), "RNN: classification report on test")
