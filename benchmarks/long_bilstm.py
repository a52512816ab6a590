"""Train the example notebook's BiLSTM-CNN-CRF wider and for longer, with three seeds.

usage: python benchmarks/long_bilstm.py
"""

import os

import pandas as pd
from joblib import cpu_count

import nerlab
from nerlab.assignment.harness import run_trials, score_table
from nerlab.evaluation.scores import entity_scores
from nerlab.models.baselines.window import vector_table
from nerlab.resources.folder import download_folder
from nerlab.resources.vectors import load_vectors

os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1", TF_ENABLE_ONEDNN_OPTS="0")


def main() -> None:
    from nerlab.models.bilstm_crf.model import BiLstmCrf

    folder = download_folder()
    train, valid, test = (
        nerlab.read_conll(folder / f"conll2003/{split}.txt") for split in ("train", "valid", "test")
    )
    resources = nerlab.load().model.resources | {"vectors": vector_table(load_vectors())}
    taggers = {
        f"seed {seed}": BiLstmCrf(resources=resources, units=100, epochs=24, dropout=0.4, seed=seed)
        for seed in range(3)
    }
    trials = run_trials(taggers, train, valid, workers=cpu_count())
    table = score_table(trials, "model").set_index("model")[["valid_f1", "seconds"]]
    table["test_f1"] = [entity_scores(test, t.tagger.predict(test))["f1"] for t in trials.values()]
    print(pd.concat([table, table.agg(["mean", "std"])]).round(4))


if __name__ == "__main__":
    main()
