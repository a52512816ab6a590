# %% [markdown]
# # Named entity recognition with a CRF and with recurrent networks
#
# *Named entity recognition* (NER) finds the names in a text and says what each one names:
#
# > **Maria Okafor** `PER` left **Chelsea** `ORG` for a flat in **Chelsea** `LOC`.
#
# A list of names cannot do this. The same word is a club and a district, and tomorrow's paper
# will be full of people that no list has. A model has to weigh a word's spelling, its neighbours
# and what it knows of the world. We build two such models, and find out which evidence they need:
# a **conditional random field** (CRF), which is given twenty features that we design, and a
# **recurrent neural network** (RNN), which is given word vectors and finds its own.
#
# | The assignment's step | Where |
# |---|---|
# | Load CoNLL-2003 | [Reading the files](#Reading-the-files) |
# | Find Wikipedia's links with a regular expression | [Finding the links](#Finding-the-links) |
# | Build and count the gazetteer | [The size of the gazetteer](#The-size-of-the-gazetteer) |
# | Write the twenty features | [The twenty features](#The-twenty-features) |
# | Train a CRF after each added feature | [One feature at a time](#One-feature-at-a-time) |
# | Find the best feature set | [The best feature set](#The-best-feature-set) |
# | Precision, recall and F1 of the best CRF | [The CRF on test](#The-CRF-on-test) |
# | Number and pad the sentences and labels | [Numbers and padding](#Numbers-and-padding) |
# | Embedding, recurrent and TimeDistributed Dense layers | [The network](#The-network) |
# | Try embeddings, SimpleRNN and LSTM, and layer sizes | [The grid of 24](#The-grid-of-24) |
# | Give the network more features | [More inputs](#More-inputs) |
# | Precision, recall and F1 of the best RNN | [The RNN on test](#The-RNN-on-test) |
# | Say what works, what does not, and why | [My Report](#My-Report) |
#
# Choose *Run all*. It needs no GPU, and takes about twenty minutes on two cores; a first run
# also downloads about 300 MB. Folded cells headed *Plumbing* find files and draw tables.
#
# ## 1. Set-up
#
# To use your own data, put `train.txt`, `valid.txt` and `test.txt` in `data/`, and Wikipedia pages
# in `wiki_pages/`; in Colab it is enough to upload the three files and `wiki_pages.zip`. A folder
# may be on Google Drive, such as `/content/drive/MyDrive/ner`, and then outlasts Colab's machine.

# %%
import os
from pathlib import Path

# Edit the last value on a line, or set the environment variable.
DATA_DIR = Path(os.getenv("NERLAB_CONLL") or "data").expanduser()
WIKI_DIR = Path(os.getenv("NERLAB_WIKI") or "wiki_pages").expanduser()
DOWNLOAD_DIR = Path(os.getenv("NERLAB_DATA") or "~/.cache/nerlab").expanduser()
RESULTS_FILE = Path(os.getenv("NERLAB_RESULTS") or "results.json").expanduser()
VECTORS = os.getenv("NERLAB_VECTORS") or "glove-wiki-gigaword-50"  # a gensim model, or a file
SEED = int(os.getenv("NERLAB_SEED") or 0)
WORKERS = int(os.getenv("NERLAB_WORKERS") or 2)  # models trained at once; each takes up to 1.5 GB
SAMPLE_RUN = os.getenv("NERLAB_SAMPLE") == "1"  # set only by `nerlab run --sample`

# %%
# @title Plumbing: in Colab, install what is missing and mount Drive if a setting names it.
import subprocess
import sys
import time
from importlib import import_module, invalidate_caches
from importlib.util import find_spec

# A gensim older than 4.4 would replace NumPy, which forces a restart.
PACKAGES = ["gensim>=4.4", "seqeval>=1.2", "sklearn_crfsuite>=0.5", "wikiextractor==3.1.0"]
if "google.colab" in sys.modules:
    if absent := [name for name in PACKAGES if not find_spec(name.split("=")[0].rstrip(">"))]:
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *absent], check=True)
        invalidate_caches()
    if "/content/drive/" in str([DATA_DIR, WIKI_DIR, DOWNLOAD_DIR, RESULTS_FILE, VECTORS]):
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

# %% tags=["imports"]
# The imports of all the later cells are gathered here.

# %% tags=["plumbing"]
from nerlab.errors import report_briefly
from nerlab.files import check_writable
from nerlab.resources.conll_source import find_conll

# %%
sys.excepthook = report_briefly
check_writable(RESULTS_FILE)
sources = find_conll(DATA_DIR, DOWNLOAD_DIR)
