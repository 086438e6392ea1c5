"""Runs picklable functions in worker processes.

A worker is a new interpreter. `fork` is unsafe in a host with threads, and the other start methods
of `multiprocessing` would run the user's `__main__` module again.
"""

import operator
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from ..patterns.debug_state import is_debugging_rules
from .garbage_collection import defer_collections
from .host_detection import count_available_threads
from .interrupts import shield_children

_MAX_WORKER_COUNT = 15
"""Each takes about 150 MB."""
_SCRIPT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class WorkerError(Exception):
    """A worker could not start or was killed, its function raised, or a message did not pickle."""


def _send_message(message: object, stream: IO[bytes]) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def serve() -> None:
    """Read a function from stdin, and then call it on each tuple of arguments that follows.

    The replies go to stdin too, which is a socket: a plugin or `sitecustomize` may print to stdout.
    """
    with open(os.dup(0), "wb") as replies, defer_collections():
        result = None
        function = pickle.load(sys.stdin.buffer)
        while True:
            _send_message(result, replies)
            result = function(*pickle.load(sys.stdin.buffer))


def _has_interpreter() -> bool:
    """Return whether `sys.executable` is Python, and not a frozen or embedding application."""
    return not getattr(sys, "frozen", False) and "python" in Path(sys.executable or "").name.lower()


class Worker:
    """Calls a copy of `function` in another process, which starts again after each failure."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.interrupt()
        self._stop_process()

    def interrupt(self) -> None:
        """Make the current call and all later ones fail. Any thread may call this."""
        self._is_closed = True
        if (process := self._process) is not None:
            process.kill()

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if self._socket is not None:
            self._socket.close()
        if process is not None:
            with process:
                process.kill()

    def _exchange_messages(self, request: object, timeout: float | None) -> Any:
        assert self._socket is not None
        try:
            if self._is_closed:
                raise EOFError
            with self._socket.makefile("wb") as stream:
                _send_message(request, stream)
            (poller := select.poll()).register(self._socket, select.POLLIN)
            if poller.poll(None if timeout is None else 1e3 * timeout):
                with self._socket.makefile("rb") as stream:
                    return pickle.load(stream)
        except Exception as error:  # `pickle` raises errors of any class.
            self._stop_process()
            raise WorkerError from error
        self._stop_process()
        raise TimeoutError

    def start(self) -> None:
        """Start the process and send it the function, unless it is running."""
        if self._process is not None:
            return
        if not _has_interpreter():
            raise WorkerError
        try:
            self._socket, peer = socket.socketpair()
            with peer, shield_children():
                for end in (self._socket, peer):
                    end.setblocking(True)  # The host may have set a default timeout.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _SCRIPT, *map(str, sys.path)],
                    stdin=peer.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
        except OSError as error:
            raise WorkerError from error
        self._exchange_messages(self._function, None)

    def call(self, *arguments: object, timeout: float | None = None) -> Any:
        """Return the function's result. `timeout` is in seconds, and excludes the start."""
        self.start()
        return self._exchange_messages(arguments, timeout)


def count_workers(task_count: int) -> int:
    """Return the number of processes that are worth starting, besides this one."""
    if is_debugging_rules():
        return 0
    return min(count_available_threads() - 1, task_count - 1, _MAX_WORKER_COUNT)


class _TaskQueue[Result]:
    def __init__(
        self,
        tasks: Sequence[Callable[[], Result]],
        should_continue: Callable[[], bool],
    ) -> None:
        self.tasks, self.should_continue = tasks, should_continue
        self.pending = deque(range(len(tasks)))
        self.results: dict[int, Result] = {}
        self.failed: set[int] = set()

    def take_index(self) -> int | None:
        with suppress(IndexError):
            if self.should_continue():
                return self.pending.popleft()
        return None

    def feed_worker(self, worker: Worker) -> None:
        with worker:
            while (index := self.take_index()) is not None:
                try:
                    self.results[index] = worker.call(self.tasks[index])
                except WorkerError:
                    return self.failed.add(index)

    def repeat_failed_tasks(self, limit: int) -> None:
        """Run here, in order, the tasks below the index `limit` that failed in a worker."""
        for index in sorted(self.failed):
            if index < limit and index not in self.results:
                self.results[index] = self.tasks[index]()


def run_tasks[Result](
    tasks: Sequence[Callable[[], Result]],
    should_continue: Callable[[], bool] = lambda: True,
) -> list[Result]:
    """Run `tasks` on all cores, in this thread and in workers, and return their results in order.

    A task that fails in a worker is repeated here. So the first task that raises does so in this
    thread, and a host that cannot start workers only takes longer. Once `should_continue` is false,
    no more tasks start, and the results are those of the tasks that had started.
    """
    queue = _TaskQueue(tasks, should_continue)
    workers = [Worker(operator.call) for _ in range(count_workers(len(tasks)))]
    threads = [threading.Thread(target=queue.feed_worker, args=[w], daemon=True) for w in workers]
    limit, failure = len(tasks), None
    try:
        for thread in threads:
            thread.start()
        while (index := queue.take_index()) is not None:
            try:
                queue.repeat_failed_tasks(index)
                queue.results[index] = tasks[index]()
            except Exception as error:
                limit, failure = index, error
                queue.pending.clear()
        for thread in threads:
            thread.join()
    finally:
        queue.pending.clear()
        for worker in workers:
            worker.interrupt()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()  # It waits for the end of its worker.
    queue.repeat_failed_tasks(limit)
    if failure is not None:
        raise failure
    return [queue.results[index] for index in sorted(queue.results)]
