# %% [markdown]
# # Named entity recognition with a CRF and with recurrent networks
#
# *Named entity recognition* (NER) finds the names in a text and says what each one names:
#
# > **[Maria Okafor]**<sub>PER</sub> left **[Chelsea]**<sub>ORG</sub> for a flat in
# > **[Chelsea]**<sub>LOC</sub>.
#
# A list of names cannot do this. The same word is a club and a district, and tomorrow's paper
# will be full of people that no list has. A model has to weigh a word's spelling, its neighbours
# and what it knows of the world. This notebook builds two such models and finds out, one
# experiment at a time, which evidence they need:
#
# - a **conditional random field** (CRF), which is given twenty features that we design, one of
#   them a list of names mined from Wikipedia;
# - a **recurrent neural network** (RNN), which is given word vectors and finds its own features.
#
# | The assignment's step | Chapter | Section |
# |---|---|---|
# | Load CoNLL-2003 | 2 | Reading the files |
# | Build a gazetteer from Wikipedia's links and titles | 3 | Reading the pages and their links |
# | Write the twenty features | 4 | The twenty features |
# | Train a CRF after each added feature | 4 | Adding one feature at a time |
# | Find the best feature set | 4 | Finding the best feature set |
# | Precision, recall and F1 of the best CRF | 4 | The best CRF on the test set |
# | Number and pad the sentences and labels | 5 | Numbers and padding |
# | Embedding, recurrent and TimeDistributed Dense layers | 5 | The network |
# | Try embeddings, SimpleRNN and LSTM, and layer sizes | 5 | The grid of 24 |
# | Give the network more features | 5 | Adding case, POS and the gazetteer |
# | Precision, recall and F1 of the best RNN | 5 | The best RNN on the test set |
# | Say what works, what does not, and why | | My Report |
#
# Chapters 6 to 8 go beyond the assignment: to a much stronger CRF, to a network that has a CRF
# inside it, and back to the classic baselines.
#
# Choose *Run all*. On two CPU cores it takes about 22 minutes, or 12 without those three chapters,
# and it needs no GPU. Every score is a percentage. Cells headed *Plumbing* find files and draw
# tables; they are folded, and you can skip them.
#
# ## 1. Set-up
#
# All the settings are in this one cell. With the defaults, the data is downloaded once. To use
# your own, put `train.txt`, `valid.txt` and `test.txt` in `data/`, and Wikipedia pages in
# `wiki_pages/`; in Colab it is enough to upload the three files and `wiki_pages.zip`. A folder may
# be on Google Drive, such as `/content/drive/MyDrive/ner`, and then it outlasts Colab's machine.
# With `RESULTS_FOLDER` there, a run that is disconnected goes on from its finished models when you
# choose *Run all* again. After an edit, every study that it could affect is trained afresh.

# %%
import os
from pathlib import Path

# Edit the last value on a line, or set the environment variable.
DATA_DIR = Path(os.getenv("NERLAB_CONLL") or "data").expanduser()
WIKI_DIR = Path(os.getenv("NERLAB_WIKI") or "wiki_pages").expanduser()
DOWNLOAD_DIR = Path(os.getenv("NERLAB_DATA") or "~/.cache/nerlab").expanduser()
RESULTS_FILE = Path(os.getenv("NERLAB_RESULTS") or "results.json").expanduser()
RESULTS_FOLDER = os.getenv("NERLAB_RESULTS_FOLDER") or ""  # if set, keeps each finished model
VECTORS = os.getenv("NERLAB_VECTORS") or "glove-wiki-gigaword-50"  # a gensim model, or a file
SEED = int(os.getenv("NERLAB_SEED") or 0)
WORKERS = int(os.getenv("NERLAB_WORKERS") or 2)  # models trained at once; each takes up to 1.5 GB
EXTRA_CHAPTERS = (os.getenv("NERLAB_EXTRAS") or "1") == "1"  # chapters 6 to 8
SAMPLE_RUN = os.getenv("NERLAB_SAMPLE") == "1"  # set only by `nerlab run --sample`

# %% tags=["plumbing"]
# @title Plumbing: in Colab, install what is missing and mount Drive if a setting names it.
import subprocess
import sys
import time
from importlib import import_module, invalidate_caches
from importlib.util import find_spec

# The requirement that provides each module which Colab may lack.
PACKAGES = {
    "gensim": "gensim>=4.4",  # an older one would replace NumPy, which forces a restart
    "pooch": "pooch",
    "seqeval": "seqeval",
    "sklearn_crfsuite": "sklearn-crfsuite>=0.5",
    "wikiextractor": "wikiextractor==3.1.0",
}
if "google.colab" in sys.modules:
    if absent := [package for module, package in PACKAGES.items() if not find_spec(module)]:
        print("Installing", ", ".join(absent))
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *absent], check=True)
        invalidate_caches()
    named_paths = DATA_DIR, WIKI_DIR, DOWNLOAD_DIR, RESULTS_FILE, RESULTS_FOLDER, VECTORS
    if "/content/drive/" in str(named_paths):
        import_module("google.colab.drive").mount("/content/drive")

# One CPU thread a model: for networks this small, two models at once beat two threads on one,
# and sums always come in the same order, so a seed always gives the same scores.
os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1", CUDA_VISIBLE_DEVICES="-1")
os.environ.update(KERAS_BACKEND="tensorflow", TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3")

started = time.time()
run_name = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(started))
print(f"Run of {run_name} started.")
if SAMPLE_RUN:
    print("SAMPLE RUN: these scores come from a few made-up stories and mean nothing.")

# %% tags=["plumbing"]
import pandas as pd

from nerlab.errors import explain_errors_briefly
from nerlab.experiments.output import show
from nerlab.files import check_writable
from nerlab.resources.conll_source import CONLL_SHA256, downloaded_split, find_conll
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.vectors import find_vectors, read_vectors
from nerlab.resources.wiki_source import find_pages

# %% [markdown]
# We find every input now, so that a missing one stops the run here and not ten minutes in.
# Your own files come first, then the download folder, then the web. Downloads are checked against
# pinned checksums. A first run fetches about 600 MB and converts the Wikipedia pages, which adds
# a few minutes.

# %%
explain_errors_briefly()
check_writable(RESULTS_FILE)
if model_shelf := Path(RESULTS_FOLDER).expanduser() if RESULTS_FOLDER else None:
    check_writable(model_shelf / "a model")
sources = find_conll(DATA_DIR, DOWNLOAD_DIR)
sources["pages"] = find_pages(WIKI_DIR, DOWNLOAD_DIR, WORKERS)
if SAMPLE_RUN and not Path(VECTORS).is_file():
    pretrained = None  # a sample run downloads nothing
else:
    sources["vectors"] = find_vectors(VECTORS, DOWNLOAD_DIR)
    pretrained = read_vectors(sources["vectors"].path)
do_without = "Only chapter 8 needs it; set EXTRA_CHAPTERS to False to do without."
nltk_folder = EXTRA_CHAPTERS and not SAMPLE_RUN and find_nltk_data(DOWNLOAD_DIR, do_without)
if EXTRA_CHAPTERS and sources["test"].sha256 == CONLL_SHA256["test"]:  # it mends only this file
    sources["corrected test"] = downloaded_split("test_corrected", DOWNLOAD_DIR, do_without)

results = {"sample": SAMPLE_RUN, "seed": SEED}  # gathers every figure shown, for results.json
results["checksums"] = {name: source.sha256 for name, source in sources.items()}
results["sources"] = show(
    pd.DataFrame(
        {"input": name, "origin": source.origin, "SHA-256": f"{source.sha256[:12]}..."}
        for name, source in sources.items()
    ),
    "Where each input came from",
)
