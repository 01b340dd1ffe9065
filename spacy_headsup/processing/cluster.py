"""Running batches on Dask, and getting their results back in order."""

import logging
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from ..errors import ConfigError, HeadsupError

Job = TypeVar("Job")
Task = TypeVar("Task")
Result = TypeVar("Result")

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
# Results are taken in order, so a few are queued to keep workers busy behind a slow one.
_TASKS_PER_WORKER = 4


def require_dask(is_local: bool) -> None:
    if not (find_spec("distributed") and (find_spec("cryptography") or not is_local)):
        raise ConfigError("--workers and --scheduler need Dask: pip install 'spacy-headsup[dask]'")


@contextmanager
def connected(scheduler: str | None, workers: int | None) -> Iterator[Any]:
    """Yield a client of the scheduler, or of a new cluster that only this process can use."""
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        # The client logs a traceback for each failure that we put into words.
        log = logging.getLogger("distributed.client")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        security = None
        if scheduler is None:
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=_LOOPBACK,
                security=True,  # Or any user of this machine could run code as ours.
                dashboard_address=f"{_LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,  # The model is most of it, and Dask cannot spill that.
                silence_logs=logging.ERROR,
                local_directory=stack.enter_context(tempfile.TemporaryDirectory()),
            )
            scheduler, security = stack.enter_context(cluster).scheduler_address, cluster.security
        try:
            client = Client(
                scheduler, timeout=_CONNECT_SECONDS, set_as_default=False, security=security
            )
        except (OSError, ValueError) as error:
            raise ConfigError(
                f"No Dask scheduler answers at {scheduler} ({error}). Give an address such as "
                "tcp://HOST:8786, or use --workers N."
            ) from error
        stack.callback(client.close)
        if not client.nthreads():
            print(f"Waiting for a worker to join {scheduler}.", file=sys.stderr)
        yield client


def _as_it_is(job: Job) -> Job:
    return job


def map_in_order(
    client: Any, work: Callable[[Job, Task], Result], job: Job, tasks: Iterable[Task]
) -> Iterator[Result]:
    """Yield `work(job, task)` for each task. Only a few tasks are read ahead."""
    with _explaining_failures():
        # The job travels once. Dask can make a task's result again if a worker dies; scattered
        # data would be lost.
        shared = client.submit(_as_it_is, job, pure=False)
        pending: deque[Any] = deque()
        for number, task in enumerate(tasks):
            pending.append(client.submit(work, shared, task, pure=False, priority=-number))
            while len(pending) > _TASKS_PER_WORKER * max(len(client.nthreads()), 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _explaining_failures() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise HeadsupError(
            "Workers keep dying on one batch. See their logs: each needs spacy-headsup, and "
            "memory for the encoder. Finished shards are kept."
        ) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise HeadsupError("The Dask scheduler has gone. Finished shards are kept.") from error
    except (ImportError, RuntimeError) as error:
        raise HeadsupError(
            "The cluster cannot run the job. Its scheduler and workers need the same "
            f"spacy-headsup as this machine. The cause: {str(error).strip()[:400]}"
        ) from error
