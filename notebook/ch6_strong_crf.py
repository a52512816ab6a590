# %% [markdown]
# ## 6. Beyond the assignment: a stronger CRF
#
# The RNN beat the CRF, but it had GloVe's six billion words behind it, and the CRF had not. How far
# does a CRF get if it is told as much? This chapter gives it word vectors, a gazetteer with types,
# and the rest of the story that a sentence is in. It takes the POS and chunk tags *away*, so that
# the model can tag raw text. To skip chapters 6 to 8, switch `EXTRA_CHAPTERS` off.

# %% tags=["plumbing"]
from dataclasses import replace

import numpy as np
import pandas as pd
from ch1_setup import EXTRA_CHAPTERS, SEED, WORKERS, pretrained, results, sources
from ch2_data import test, train, valid
from ch3_gazetteer import gazetteer_names
from ch4_crf import fit_all, step_gains

from nerlab.corpus.flat import flatten
from nerlab.corpus.tokens import tokenise
from nerlab.features.keys import look_up, text_keys
from nerlab.evaluation.novelty import known_names, novelty_scores
from nerlab.evaluation.scores import entity_scores
from nerlab.experiments.harness import score_table
from nerlab.experiments.output import say, show
from nerlab.resources.vectors import Vectors

# %% [markdown]
# ### Columns, places and templates
#
# With so many features, calling a function for each token would be slow. So the corpus is laid end
# to end, and a feature is worked out for all tokens at once, from two ingredients. A **column** is
# one number for each word: a hash of its suffix, say, or the number of its cluster. Some columns
# come from spelling, and the rest from a *lexicon* that we build below.

# %%
from nerlab.features.word_columns import LEVELS

# %% [markdown]
# Names from the lexicon are matched over tokens, as in chapter 3, but now they bring a type along.

# %%
from nerlab.features.name_spans import name_columns

# %% [markdown]
# A **place** tells each token where to look: one word back, or at this word's previous mention in
# the story. News gives a name in full once and then shortens it, so the most useful place is a
# word's *fullest* mention. A lone *Washington* is a person if the story has a *Booker Washington*.

# %%
from nerlab.features.surroundings import surroundings

# %% [markdown]
# A **template** reads columns at places, and joins what it finds into one attribute. Joining is how
# a model that only adds weights gets to see a combination.

# %%
from nerlab.features.templates import Evidence

# %% [markdown]
# A feature is now a few words. `kind word@-1` is the token's guessed type together with the word
# before it, and `guess@fullest.first` is the guessed type of the first word of its fullest mention.

# %%
from nerlab.features.strong import STRONG_FEATURES, strong_templates

# %% [markdown]
# ### A lexicon from vectors and pages
#
# A CRF wants categories, not vectors. *k*-means puts words with similar vectors in one **cluster**,
# so that a weight learnt for *Paris* applies to *Lyon*.

# %%
from nerlab.lexicon.clusters import UnitVectors

# %% [markdown]
# GloVe is in lower case, so it has one vector for *Bush* and *bush*. Wikipedia's running text
# supplies what is missing: cased Word2Vec vectors, and each word's **usual case**. The second tells
# us what to make of a capital at the start of a sentence, or in a headline.

# %%
from nerlab.lexicon.wiki_text import read_wiki_text

# %% [markdown]
# The pages do not say what type a name has, but they give it away. A place is linked after *in*, a
# person before *was*, and a link to a club leads to a title that ends in *F.C.*

# %%
from nerlab.lexicon.wiki_links import read_wiki_links

# %% [markdown]
# A few thousand of these names are also entities in our training set. A small classifier learns
# from those, and then **guesses a type** for all the others; a second does the same for single
# words. There is a trap here, which the docstring explains.

# %%
from nerlab.lexicon.guesses import guess_types

# %% [markdown]
# The names' guesses pass back to their words. A surname that is never linked alone may still end
# many names that are guessed to be persons.

# %%
from nerlab.lexicon.names import types_in_names

# %% [markdown]
# The lexicon gathers all of this: first the clusters, then the words' types, then the names'.

# %%
from nerlab.lexicon.building import build_lexicon

# %% [markdown]
# Let us build it, and ask it about a few words.

# %%
if EXTRA_CHAPTERS:
    if not pretrained:
        say("Not run: GloVe needs a download, so in this sample run its columns stay empty.")
    glove = pretrained or Vectors([], np.zeros((0, 50), np.float32))
    lexicon = build_lexicon(sources["pages"].path, gazetteer_names, glove, train, SEED, WORKERS)

    new_words = ["kowalski", "ljubljana", "nvidia", "flemish", "bush", "tomb"]
    entries = look_up(lexicon["words"], text_keys(new_words))
    guessed = [
        "unknown",
        "no name",
        *sorted({e.label for d in train for s in d for e in s.entities}),
    ]
    results["lexicon"] = show(
        pd.DataFrame(
            {
                "word": new_words,
                "GloVe cluster": entries["glove256"],
                "usual case (1 small, 6 capital)": entries["usual_case"],
                "guess": [guessed[(guess + LEVELS - 1) // LEVELS] for guess in entries["guess"]],
            }
        ),
        f"Six of the lexicon's {len(lexicon['words']['keys']):,} words",
    )

# %% [markdown]
# A guess can be wrong: in a corpus this full of sport, a city's name is often a club's. Like the
# gazetteer, the lexicon is only evidence.
#
# ### What each addition gains
#
# The model is again a CRF with BIOES tags, trained by SGD. As before, we add one group at a time.
# `unseen F1` counts only the names that the training set lacks, which are the ones that matter on
# new text.

# %%
from nerlab.models.strong_crf import StrongCrf

# %% [markdown]
# Eight groups make eight models. The last is trained with two more seeds as well.

# %%
if EXTRA_CHAPTERS:
    strong_taggers = {
        group: StrongCrf(lexicon, strong_templates(step), epochs=5, seed=SEED)
        for step, group in enumerate(STRONG_FEATURES, start=1)
    }
    full_tagger = [*strong_taggers.values()][-1]
    other_seeds = {f"seed {s}": replace(full_tagger, seed=s) for s in (SEED + 1, SEED + 2)}
    strong_trials = fit_all(strong_taggers | other_seeds)
    strong_steps = {group: strong_trials[group] for group in STRONG_FEATURES}

    train_names = known_names(train)
    strong_table = score_table(strong_steps, "added")[["added", "valid_f1", "seconds"]]
    strong_table["unseen_f1"] = [
        novelty_scores(valid, trial.found, train_names)["unseen"]["f1"]
        for trial in strong_steps.values()
    ]
    results["strong_ablation"] = show(
        strong_table.join(step_gains(strong_steps)), "Validation scores after adding each group"
    )

# %% [markdown]
# The model with all the groups now meets the test set, with three seeds.

# %%
if EXTRA_CHAPTERS:
    strong_crf = [*strong_steps.values()][-1]
    strong_seeds = {f"seed {SEED}": strong_crf} | {s: strong_trials[s] for s in other_seeds}
    strong_tests = [trial.tagger.predict(test) for trial in strong_seeds.values()]
    strong_scores = pd.DataFrame(entity_scores(test, found) for found in strong_tests)
    strong_final = score_table(strong_seeds, "model").join(strong_scores.add_prefix("test_"))
    results["strong_best"] = {
        "seeds": show(strong_final.drop(columns="seconds"), "The strong CRF with every seed"),
        **strong_final.mean(numeric_only=True),
        **strong_final[["valid_f1", "test_f1"]].std().add_suffix("_spread"),
    }
    say(
        "The strong CRF's mean test F1 is {test_f1:.2%} (standard deviation "
        "{test_f1_spread:.2%}).".format(**results["strong_best"])
    )
