"""Distil `dslim/bert-base-NER` through the command, from unlabelled news and Wikipedia alone.

usage: python benchmarks/distil_bert.py MODEL
`domains.py MODEL` then gives its scores, and `frontier.py` its speed beside its teacher's.
"""

import random
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from nerlab.resources.folder import download_folder
from nerlab.training.unlabelled import REUTERS, news_passages, wiki_passages

if __name__ == "__main__":
    folder, rng = download_folder(), random.Random(1)
    news = islice(news_passages(folder / "nltk_data" / REUTERS, rng), 700)
    wiki = (passage for passage, _ in islice(wiki_passages(folder / "wiki_pages", rng), 400))
    with tempfile.TemporaryDirectory() as scratch:
        for number, passage in enumerate([*news, *wiki]):
            Path(scratch, f"{number:04}.txt").write_text(passage, encoding="utf-8")
        command, start = Path(sys.executable).with_name("nerlab"), time.perf_counter()
        subprocess.run(
            [command, "distil", "dslim/bert-base-NER", scratch, "-o", sys.argv[1]], check=True
        )
    print(f"{time.perf_counter() - start:.0f} s")
