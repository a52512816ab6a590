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
# gradients pass along unharmed. The price is four times as many recurrent weights. A **GRU** does
# much the same with two gates.
#
# $$c_t = f_t c_{t-1} + i_t \tanh(W x_t + U h_{t-1} + b)$$
#
# $$h_t = o_t \tanh(c_t)$$
#
# ### Numbers and padding
#
# A network reads rectangles of integers. Words get ids, the $n$ BIO tags map to $0 \ldots n-1$, and
# the shorter sentences of a batch are *padded*: their words with id 0 and their tags with `O`.

# %%
from ch1_setup import SEED, WORKERS
from ch2_data import test, train, valid
from ch3_gazetteer import gazetteer
from ch4_crf import pd, pretrained, step_table
from nerlab.assignment.harness import best_name, run_trials, score_table
from nerlab.assignment.output import results, say, show, show_plot
from nerlab.assignment.own_sentence import show_entities
from nerlab.assignment.plots import plot_learning
from nerlab.assignment.rnn_inputs import number_labels, pad_ids, plain_words
from nerlab.assignment.shapes import short_word_shape
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores, print_report
from nerlab.evaluation.tables import table_rows

# %%
train_tags = [entities_to_tags(s.entities, len(s.words)) for s in sentences_of(train)]
label_ids = number_labels(train_tags)
print(label_ids)
print(pad_ids(train_tags[:3], label_ids, filler=label_ids["O"]))

# %% [markdown]
# Padding everything to the longest sentence would make most of the work padding, and cutting
# sentences would lose entities. So each batch holds sentences of similar length.

# %%
from nerlab.corpus.batching import length_batches

# %%
lengths = [len(tags) for tags in train_tags]
padded_tokens = {
    "one_length": len(lengths) * max(lengths),
    "batched": sum(len(batch) * lengths[batch[-1]] for batch in length_batches(lengths, 1536)),
}
results["padding_share"] = {way: 1 - sum(lengths) / size for way, size in padded_tokens.items()}
say("Padding falls from {one_length:.0%} to {batched:.0%}.".format(**results["padding_share"]))

# %% [markdown]
# ### The network
#
# Padding must not change any result. It is kept out in three places: a mask in the recurrent
# layers, a weight of zero in the loss, and a cut back to the real tokens before scoring. *Dropout*
# keeps the network from memorising, by zeroing random numbers while it trains. The first Dropout
# hides whole words, so that the network must learn to judge by context too.

# %%
from nerlab.assignment.rnn_network import Architecture, build_network

# %%
import numpy as np

build_network(Architecture(), np.zeros((10_000, 50)), {}, len(label_ids)).summary(line_length=90)

# %% [markdown]
# The loss is the cross-entropy: the mean of $-\log P(\text{true tag})$ over the real tokens. After
# each batch **Adam** changes the weights a little, with a step size for each. A callback scores
# the validation set after every epoch, and `EarlyStopping` watches that score.

# %%
from nerlab.assignment.rnn_training import Schedule

# %% [markdown]
# The tagger puts these together. Read `fit` first: it numbers the words and tags, makes the
# batches, and trains.

# %%
from nerlab.assignment.rnn import RnnTagger

# %% [markdown]
# ### Three starting points for the embeddings
#
# - **Random**: all that the network knows about a word it must learn from the entity tags.
# - **Word2Vec**, trained here from scratch on the training sentences, without their tags.
# - **Pretrained**, through `gensim.downloader`: by default GloVe, with 400,000 words learnt from
#   six billion tokens of Wikipedia and news.

# %%
from nerlab.assignment.word2vec import train_word2vec

# %%
embeddings = {"random": None, "word2vec": train_word2vec(train, size=50, seed=SEED)}
if pretrained:
    embeddings["pretrained"] = pretrained
else:
    say("Not run: the pretrained vectors need a download, and this is a sample run.")

name_words = [
    word
    for s in sentences_of(valid)
    for e in s.entities
    for word in plain_words(s)[e.start : e.end]
]
embedding_table = pd.DataFrame(
    {
        "vectors": name,
        "words": len(vectors),
        "coverage": np.mean([w in vectors for w in name_words]),
    }
    for name, vectors in embeddings.items()
    if vectors
)
show(embedding_table, "How many of the words in validation entities have a vector", "embeddings")

# %% [markdown]
# ### The grid of 24
#
# Three embeddings × two cells × two recurrent sizes × two Dense sizes. Every model is trained on
# the full training set, and sees only lower-cased words. Because all combinations are run, each
# factor's effect is an average over many pairs of models, far steadier than any one comparison.

# %%
from nerlab.assignment.rnn_study import factor_effects, grid_design

# %%
grid_taggers = {
    name: RnnTagger(Architecture(cell, units, dense), embeddings[embedding], seed=SEED)
    for name, embedding, cell, units, dense in grid_design().itertuples()
    if embedding in embeddings
}
grid = run_trials(grid_taggers, train, valid, WORKERS)

grid_table = grid_design().join(score_table(grid, "model").set_index("model"))
if not pretrained:
    grid_table["status"] = ["run" if name in grid else "not run" for name in grid_table.index]
show(grid_table, "Validation scores of the grid", "rnn_grid")
show(factor_effects(grid_table.dropna()), "The effect of each factor", "rnn_factors")

curves = {e: [t.tagger.history_ for n, t in grid.items() if n.startswith(e)] for e in embeddings}
show_plot(plot_learning(curves), "rnn_grid", "The grid's loss and validation F1 by epoch")

# %% [markdown]
# ### Other designs
#
# The cell, the number of layers, the direction and freezing the embeddings are all arguments. We
# change one at a time in the smallest LSTM; add a line to try your own. Twice the epochs, for both
# cells, shows whether the grid was stopped too soon.

# %%
from dataclasses import replace

small_lstm = grid[f"{list(embeddings)[-1]} LSTM-32 Dense-32"]
base, small = small_lstm.tagger, small_lstm.tagger.shape
twice = Schedule(epochs=2 * base.schedule.epochs)
design_taggers = {
    "twice the epochs": replace(base, schedule=twice),
    "SimpleRNN, twice the epochs": replace(
        base, shape=small._replace(cell="SimpleRNN"), schedule=twice
    ),
    "two layers": replace(base, shape=small._replace(depth=2)),
    "GRU": replace(base, shape=small._replace(cell="GRU")),
    "frozen embeddings": replace(base, shape=small._replace(train_embeddings=False)),
    "forwards only": replace(base, shape=small._replace(bidirectional=False)),
}
designs = {"as in the grid": small_lstm} | run_trials(design_taggers, train, valid, WORKERS)
show(score_table(designs, "design"), "The smallest LSTM, with one change", "rnn_designs")

# %% [markdown]
# ### More inputs
#
# These networks cannot tell *Bush* from *bush*. We give the best one three more inputs, one at a
# time. Each is a category with a small embedding of its own, joined to the word's vector. As with
# the CRF, we also repeat the starting model with another seed.

# %%
EXTRA_INPUTS = [
    ("case", lambda sentence: [short_word_shape(word)[:4] for word in sentence.words]),
    ("gazetteer", lambda sentence: gazetteer.places(sentence.words)),
    ("POS", lambda sentence: sentence.pos),
]
grid_best = grid[best_name(grid)]
input_taggers = {
    f"+ {name}": replace(grid_best.tagger, extras=dict(EXTRA_INPUTS[:count]))
    for count, (name, _) in enumerate(EXTRA_INPUTS, start=1)
}
input_taggers["another seed"] = replace(grid_best.tagger, seed=SEED + 1)
input_steps = {"words only": grid_best} | run_trials(input_taggers, train, valid, WORKERS)
grid_seeds = {f"seed {SEED}": grid_best, f"seed {SEED + 1}": input_steps.pop("another seed")}
input_table = step_table(input_steps, "inputs")
show(input_table, f"{best_name(grid)}, after adding each input", "rnn_inputs")
show(score_table(grid_seeds, "model"), "Words only, with two seeds", "rnn_grid_seeds")

# %% [markdown]
# ### The RNN on test
#
# Two seeds of one model can differ as much as the last rows above, so we do not choose among
# those: the grid's winner keeps all three inputs. It is trained afresh for longer, in smaller
# batches and with more dropout. One run could be lucky, so we report every one of several seeds.
# The classification report is the first seed's.

# %%
winner = input_steps["+ POS"].tagger
final_shape = winner.shape._replace(dropout=0.25)
final_schedule = Schedule(epochs=8, batch_tokens=1024, learning_rate=0.01)
final_taggers = {
    f"seed {seed}": replace(winner, shape=final_shape, schedule=final_schedule, seed=seed)
    for seed in range(SEED, SEED + 4)
}
finals = run_trials(final_taggers, train, valid, WORKERS)

final_tests = [trial.tagger.predict(test) for trial in finals.values()]
test_scores = pd.DataFrame(entity_scores(test, found) for found in final_tests).add_prefix("test_")
final_table = score_table(finals, "model").drop(columns="seconds").join(test_scores)
show(final_table, f"{best_name(grid)} on words, {', '.join(winner.extras)}")
best_rnn, rnn_test = finals[f"seed {SEED}"], final_tests[0]
results["rnn_report"] = print_report(test, rnn_test)

# %%
# @title Plumbing: keeping the networks' figures for results.json.
results["rnn_best"] = {
    "model": best_name(grid),
    "inputs": ["words", *winner.extras],
    "schedule": final_schedule._asdict() | {"dropout": final_shape.dropout},
    "seeds": table_rows(final_table),
    **final_table.mean(numeric_only=True),
    **final_table[["valid_f1", "test_f1"]].std().add_suffix("_spread"),
}
for key, trials in {"rnn_curves": grid, "rnn_final_curves": finals}.items():
    results[key] = {name: table_rows(pd.DataFrame(t.tagger.history_)) for name, t in trials.items()}

# %% [markdown]
# ### Your own sentence
#
# Again there is no POS column, so we use the network from just before that input was added.

# %%
show_entities(input_steps["+ gazetteer"].tagger, "Maria Okafor left Chelsea for a job in Lima.")
