"""Sharing a large tagging job among processes, with the results in order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

JOB_CHARACTERS = 500_000
LEAST_JOBS = 5  # fewer are done before workers have started
JOBS_PER_ROUND = 4  # for each worker; only one round is held in memory
Job = TypeVar("Job")
Result = TypeVar("Result")


def do_job(work: Callable[[Any, Job], Result], parcel: tuple[Any, dict[str, Any], Job]) -> Result:
    """Its data comes in a tuple, which Dask keeps with the job and not on one mortal worker."""
    kind, content, job = parcel
    return work(kind(content), job)


def shared_out(
    tagger: Any, work: Callable[[Any, Job], Result], all_jobs: Iterable[Job], workers: int
) -> Iterator[Result]:
    """`work(tagger, job)` for each job. `workers` is as joblib's `n_jobs`: -1 is every core."""
    jobs = iter(all_jobs)
    first = list(islice(jobs, 0 if workers == 1 else LEAST_JOBS))
    jobs = chain(first, jobs)
    if len(first) < LEAST_JOBS:
        yield from (work(tagger, job) for job in jobs)
        return
    from joblib import Parallel, delayed, effective_n_jobs

    # Input is read here, between rounds, so that waiting for it never holds up joblib's threads.
    while this_round := list(islice(jobs, JOBS_PER_ROUND * effective_n_jobs(workers))):
        parcels = [(type(tagger), tagger.content, job) for job in this_round]
        pool = Parallel(workers, batch_size=1, max_nbytes=None)
        yield from pool(delayed(do_job)(work, parcel) for parcel in parcels)
