"""Sending joblib's work to a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from nerlab.errors import InputError

CONNECT_SECONDS = 15


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within it, what would use this machine's cores uses those of the cluster, if one is named."""
    if address is None:
        yield
        return
    import dask
    import distributed
    from joblib import parallel_config

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # each fault gets one line below
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    # Each job carries its own data, so that the scheduler can run it again if its worker dies.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no workers") from None
        try:
            with parallel_config(backend="dask"):
                yield
        except distributed.KilledWorker:
            raise InputError("a job killed several workers in turn; they may lack memory") from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise InputError(f"lost the scheduler at {address}") from None
