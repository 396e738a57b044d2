"""A process pool whose workers exit with their parent."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import Connection, wait
from typing import Any

from shrinkage.errors import ShrinkageError
from shrinkage.pipeline.jobs import Job

_TERMINATE_TIMEOUT = 2  # seconds


def run_in_process_pool(
    task: Callable[[Job, Any], Any], jobs: Mapping[int, Job], worker_count: int
) -> Iterator[tuple[int, Any]]:
    """Run `task(job, studies)` for each job in worker processes.

    A killed worker fails only its current job. The standard library's pools would fail every job, or hang.

    Parameters
    ----------
    task : callable
        Must be picklable.
    jobs : mapping of int to Job
        The jobs by index, in submission order.
    worker_count : int
        At most `len(jobs)`.

    Yields
    ------
    tuple
        A job's index and its result, in completion order.
    """
    context = multiprocessing.get_context("spawn")
    pending_indices = list(jobs)
    index_by_pipe: dict[Any, int] = {}
    workers = []

    def submit_next_job(pipe: Any = None) -> None:
        if pipe is None:
            pipe, worker_pipe = context.Pipe()
            worker = context.Process(target=_run_worker, args=(task, worker_pipe), daemon=True)
            worker.start()
            workers.append(worker)
            worker_pipe.close()
        index_by_pipe[pipe] = pending_indices.pop(0)
        pipe.send(jobs[index_by_pipe[pipe]])

    try:
        for _ in range(worker_count):
            submit_next_job()
        while index_by_pipe:
            pipe: Any = wait(list(index_by_pipe))[0]
            index = index_by_pipe.pop(pipe)
            try:
                result = pipe.recv()
            except (EOFError, ConnectionError):
                result = ShrinkageError(
                    "The worker process was killed, possibly out of memory. Try --jobs 1."
                )
                pipe = None  # the next job starts a new worker
            if pending_indices:
                submit_next_job(pipe)
            yield index, result
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(_TERMINATE_TIMEOUT)
            worker.kill()


def _run_worker(task: Callable[[Job, Any], Any], pipe: Connection) -> None:
    def handle_sigterm(*_: object) -> None:
        if is_busy:
            raise KeyboardInterrupt  # unwinding deletes the job's temporary files
        os._exit(0)

    def watch_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    is_busy = False
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    signal.signal(signal.SIGTERM, handle_sigterm)
    threading.Thread(target=watch_parent, daemon=True).start()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(500_000)
    from shrinkage.pipeline.studies import StudyCache

    studies = StudyCache()
    try:
        while True:
            job = pipe.recv()
            is_busy = True
            result = task(job, studies)
            is_busy = False
            pipe.send(result)
    except (EOFError, ConnectionError, KeyboardInterrupt):
        return
