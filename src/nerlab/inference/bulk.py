"""Sharing a large tagging job among processes, with the results in order."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

JOB_CHARACTERS = 500_000
LEAST_JOBS = 5  # fewer are done before workers have started
JOBS_PER_ROUND = 4  # for each worker; only one round is held in memory
Job = TypeVar("Job")
Result = TypeVar("Result")
resident_tagger: Any = None  # in a worker on this machine


def start_worker(parent: int, tagger: Any) -> None:
    """Keep the tagger, and so the words that it has met, for all of this worker's jobs."""
    from nerlab.workers import exit_with_parent

    global resident_tagger
    resident_tagger = tagger
    exit_with_parent(parent)


def do_job(work: Callable[[Any, Job], Result], tagger_and_job: tuple[Any, Job]) -> Result:
    """Do one job. Dask keeps a tuple with the job, and not on one worker that may die."""
    tagger, job = tagger_and_job
    return work(tagger or resident_tagger, job)


def map_in_workers(
    tagger: Any, work: Callable[[Any, Job], Result], all_jobs: Iterable[Job], workers: int
) -> Iterator[Result]:
    """Give `work(tagger, job)` for each job. As in joblib, -1 `workers` is every core."""
    jobs = iter(all_jobs)
    first = list(islice(jobs, 0 if workers == 1 else LEAST_JOBS))
    jobs = chain(first, jobs)
    if len(first) < LEAST_JOBS:
        yield from (work(tagger, job) for job in jobs)
        return
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import LokyBackend, get_active_backend

    # A cluster's workers come and go, so there each job carries the tagger.
    are_ours = isinstance(get_active_backend()[0], LokyBackend) and effective_n_jobs(workers) > 1
    carried, start = None if are_ours else tagger, (os.getpid(), tagger)
    # Input is read here, between rounds, so that waiting for it never holds up joblib's threads.
    while this_round := list(islice(jobs, JOBS_PER_ROUND * effective_n_jobs(workers))):
        pool = Parallel(
            workers, batch_size=1, max_nbytes=None, initializer=start_worker, initargs=start
        )
        yield from pool(delayed(do_job)(work, (carried, job)) for job in this_round)
