# %% [markdown]
# ## 2. Data
#
# CoNLL-2003 is a set of Reuters news stories from 1996 in which people have marked four types of
# entity: persons (`PER`), organisations (`ORG`), locations (`LOC`) and miscellaneous names (`MISC`:
# nationalities, events and the like). It has three parts, each with one job. Models learn from the
# **training** set. Every choice between models is made on the **validation** set. The **test** set
# is scored only after the choices are made, so that its score is an honest forecast.
#
# ### Sentences, entities and tags
#
# What we want from a sentence is a set of *spans*: where each name starts and ends, and its type.

# %%
import pandas as pd
from ch1_setup import results, sources
from nerlab.corpus.types import sentences_of
from nerlab.errors import InputError
from nerlab.experiments.output import say, show, show_plot

# %% [markdown]
# Models find it easier to give one *tag* to each token. The **BIO** scheme turns spans into tags:
# `B-PER` *begins* a person, `I-PER` is *inside* one, and `O` is *outside* any entity. Without the
# `B`, two names in a row would merge. **BIOES** adds `E` for the *end* of a name and `S` for a
# *single*-word name. Both hold the same information, but BIOES lets a model learn that `Corp`
# ends a name, or that `van` never stands alone. Our models use BIOES, and scoring uses BIO.

# %%
from nerlab.corpus.schemes import entities_to_tags

# %% [markdown]
# ### Reading the files
#
# A line holds four columns: the word, its part-of-speech (POS) tag, its syntactic chunk tag and
# its entity tag. The POS and chunk tags were made by programs, so they contain mistakes. The
# reader keeps the documents apart, and refuses a faulty line instead of guessing.

# %% tags=["plumbing"]
from nerlab.corpus.conll_rows import conll_rows

# %%
from nerlab.corpus.conll import read_conll

# %% tags=["plumbing"]
from nerlab.corpus.statistics import corpus_counts, entity_counts
from nerlab.experiments.plots import plot_lengths

# %%
splits = {split: read_conll(sources[split].path) for split in ("train", "valid", "test")}
train, valid, test = splits.values()
for split_name, split_documents in splits.items():
    if not split_documents[0][0].chunks or not entity_counts(split_documents):
        raise InputError(
            f"{sources[split_name].path}: the experiments need four columns "
            "(word, POS tag, chunk tag, entity tag) and at least one entity"
        )

results["corpus"] = show(
    pd.DataFrame({"split": name, **corpus_counts(part)} for name, part in splits.items()),
    "The size of each split",
)
results["entity_types"] = show(
    pd.DataFrame({"split": name, **entity_counts(part)} for name, part in splits.items()),
    "Entities of each type",
)
show_plot(plot_lengths(sentences_of(train)), "lengths")

# %% [markdown]
# Most names have one or two words. Sentences come in two kinds: short lines of headlines and
# sports tables, and real prose. Here is a training sentence, in both schemes.

# %%
# The first short sentence of prose with two entities, one of them of several words.
example = max(
    sentences_of(train),
    key=lambda s: (
        len(s.words) < 11 and s.words[-1] == "." and "VBD" in s.pos and s.words[0].istitle(),
        len(s.entities) == 2 and s.entities[0].end - s.entities[0].start > 1,
    ),
)
results["example"] = show(
    pd.DataFrame(
        {
            "word": example.words,
            "POS": example.pos,
            "chunk": example.chunks,
            "BIO": entities_to_tags(example.entities, len(example.words)),
            "BIOES": entities_to_tags(example.entities, len(example.words), "BIOES"),
        }
    ),
    "One sentence, token by token",
)

# %% [markdown]
# ### How we score
#
# An entity is correct only if its start, its end and its type are all right. Then
#
# $$P = \frac{\text{correct}}{\text{predicted}} \qquad R = \frac{\text{correct}}{\text{true}}
# \qquad F_1 = \frac{2PR}{P + R}$$
#
# *Precision* $P$ asks how much of what we found is real, and *recall* $R$ how much of what is real
# we found. $F_1$ is high only if both are. The measure is strict: a name with the wrong type counts
# twice, as a false find and as a miss. All scores come from `seqeval`.

# %%
from nerlab.evaluation.scores import entity_scores

# %% [markdown]
# Why not simply count the right tags? Try a model that finds nothing at all.

# %%
valid_tags = [t for s in sentences_of(valid) for t in entities_to_tags(s.entities, len(s.words))]
results["all_outside"] = {
    "token_accuracy": valid_tags.count("O") / len(valid_tags),
    "valid_f1": entity_scores(valid, [[] for _ in sentences_of(valid)])["f1"],
}
say(
    "Tagging every validation token O gets {token_accuracy:.1%} of the tags right, "
    "and an entity F1 of {valid_f1:.0f}.".format(**results["all_outside"])
)

# %% [markdown]
# ### When is a difference real?
#
# With other stories in the validation set, every score would be a little different. The **paired
# bootstrap** imitates that. Draw as many documents as there are, with replacement; score both
# models on that draw; and repeat 2,000 times. If the middle 95% of the differences includes zero,
# we say that the difference is *within noise*. We draw whole documents because a story repeats its
# names, so its mistakes come in bunches; drawing sentences would make us too sure.

# %%
from nerlab.evaluation.significance import paired_bootstrap

# %% [markdown]
# ### One harness for all experiments
#
# Anything with `fit` and `predict` is a tagger.

# %%
from nerlab.models.tagger import Tagger

# %% [markdown]
# An experiment is a dictionary of named taggers, and `run_trials` fits them side by side. It is
# never given the test set.

# %% tags=["plumbing"]
from nerlab.experiments.jobs import fit_in_worker
from nerlab.experiments.shelf import shelf_paths

# %%
from nerlab.experiments.harness import run_trials
