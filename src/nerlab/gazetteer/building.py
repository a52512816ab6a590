"""Building the gazetteer with several processes, for the command and the library."""

from collections import Counter
from pathlib import Path

from joblib import delayed, effective_n_jobs

from nerlab.errors import InputError
from nerlab.gazetteer.harvest import count_links, count_phrases
from nerlab.gazetteer.rules import sift_phrases
from nerlab.resources.page_files import page_files
from nerlab.workers import worker_pool


def count_share(source: Path, files: int, worker: int, workers: int) -> tuple[int, Counter[str]]:
    """Count the pages and phrases in one worker's share of the files."""
    if len(seen := list(page_files(source))) != files:  # a worker may be on another machine
        raise InputError(f"{source}: a worker finds {len(seen)} files there, not {files}")
    return count_phrases(seen[worker::workers])


def build_gazetteer(source: Path, jobs: int = 1) -> tuple[list[str], int]:
    """Return the sorted names in a folder, zip or file of pages, and the number of pages."""
    if not source.exists():
        raise InputError(f"{source}: no such folder or file")
    files = len(list(page_files(source)))
    workers = max(min(effective_n_jobs(jobs), files), 1)
    shares = (delayed(count_share)(source, files, worker, workers) for worker in range(workers))
    pages, phrases = 0, Counter[str]()
    for count, share in worker_pool(workers)(shares):
        pages += count
        phrases.update(share)
    count_links(pages, phrases, source)
    return sift_phrases(phrases)[0], pages
