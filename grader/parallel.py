"""Spread trusted work over the cores, in processes that never outlive the grader."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from grader.errors import GraderFault

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_UNWIND, _SECONDS_TO_SEND = 2, 0.5

_task: Callable[[int], Any]
_is_working = False


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`work(item)` for each item, in the order of finishing.

    Each process keeps its own copy of `work`, with whatever state it builds up. Where there is no
    fork, `work` and the items must pickle.
    """
    jobs = min(jobs or cores(), len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, initializer=_start, initargs=(work, items))
    try:
        for future in as_completed(pool.submit(_run, index) for index in range(len(items))):
            yield future.result()
    except BaseException as error:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        if isinstance(error, BrokenProcessPool):
            raise GraderFault("one of the grader's own processes was killed") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Item], Result], items: Sequence[Item]) -> None:
    global _task
    _task = lambda index: work(items[index])  # noqa: E731
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: _end_soon())
    threading.Thread(target=_follow_parent, daemon=True).start()


def _run(index: int) -> Any:
    global _is_working
    try:
        _is_working = True
        try:
            return _task(index)
        finally:
            _is_working = False
    except SystemExit:
        os._exit(1)


def _end_soon() -> None:
    """Work is unwound, so that a file being written is cleaned up.

    A result that is on its way is left to arrive, since the pool would wait for its other half.
    """
    timer = threading.Timer(_SECONDS_TO_UNWIND if _is_working else _SECONDS_TO_SEND, os._exit, [1])
    timer.daemon = True
    timer.start()
    if _is_working:
        raise SystemExit(1)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        threading.Event().wait(_SECONDS_TO_UNWIND)
        os._exit(1)
