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
from ch1_setup import sources
from nerlab.corpus.types import sentences_of

# %% [markdown]
# Models find it easier to give one *tag* to each token. The **BIO** scheme turns spans into tags:
# `B-PER` *begins* a person, `I-PER` is *inside* one, and `O` is *outside* any entity. Without the
# `B`, two names in a row would merge. **BIOES** adds `E` for the *end* of a name and `S` for a
# *single*-word name, so that a model can learn that `Corp` ends a name.

# %%
from nerlab.corpus.schemes import entities_to_tags

# %% [markdown]
# ### Reading the files
#
# A line holds four columns: the word, its part-of-speech (POS) tag, its syntactic chunk tag and
# its entity tag. The POS and chunk tags were made by programs, so they contain mistakes.

# %%
from nerlab.assignment.reader import read_split

# %%
splits = {name: read_split(sources[name]) for name in ("train", "valid", "test")}
train, valid, test = splits.values()
example = next(sentence for sentence in sentences_of(train) if sentence.entities)
print(" ".join(example.words))
print(entities_to_tags(example.entities, len(example.words)))
