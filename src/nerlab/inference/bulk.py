"""Sharing a large tagging job among processes, with the results in order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

JOB_CHARACTERS = 500_000
LEAST_JOBS = 5  # fewer are done before workers have started
JOBS_PER_ROUND = 4  # for each worker; only one round is held in memory
Job = TypeVar("Job")
Result = TypeVar("Result")


def do_job(work: Callable[[Any, Job], Result], tagger_and_job: tuple[Any, Job]) -> Result:
    """Do one job. Dask keeps a tuple with the job, and not on one worker that may die."""
    return work(*tagger_and_job)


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
    from joblib import delayed, effective_n_jobs

    from nerlab.workers import worker_pool

    # Input is read here, between rounds, so that waiting for it never holds up joblib's threads.
    while this_round := list(islice(jobs, JOBS_PER_ROUND * effective_n_jobs(workers))):
        pool = worker_pool(workers, batch_size=1, max_nbytes=None)
        yield from pool(delayed(do_job)(work, (tagger, job)) for job in this_round)
