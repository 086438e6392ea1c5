import operator
import os
import socket
import sys
import threading
import time
from functools import partial

import pytest

from vdialects.tools import workers
from vdialects.tools.workers import Worker, WorkerError, run_tasks


def test_worker_starts_again_after_timeout_and_crash():
    with Worker(operator.call) as worker:
        first = worker.call(os.getpid)
        with pytest.raises(TimeoutError):
            worker.call(time.sleep, 1000, timeout=0.01)
        assert worker.call(os.getpid) not in (first, os.getpid())
        with pytest.raises(WorkerError):
            worker.call(os._exit, 1)
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


@pytest.mark.parametrize("executable", [sys.executable, "/nonexistent/python"])
def test_tasks_give_results_and_first_error_in_order(monkeypatch, executable):
    monkeypatch.setattr(workers, "count_workers", lambda _: 1)
    monkeypatch.setattr(sys, "executable", executable)
    assert run_tasks([partial(int, text) for text in "123456"]) == [1, 2, 3, 4, 5, 6]
    with pytest.raises(ValueError, match="'a'"):
        run_tasks([partial(int, text) for text in "abc1d"])


def test_task_that_does_not_pickle_is_not_lost(monkeypatch):
    monkeypatch.setattr(workers, "count_workers", lambda _: 1)
    has_started = threading.Event()

    class Task:
        def __reduce__(self):
            has_started.set()
            raise TypeError

        def __call__(self):
            return has_started.wait(60)

    assert run_tasks([Task(), Task()]) == [True, True]


def test_worker_ignores_start_up_output_and_default_socket_timeout(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('Loaded', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    socket.setdefaulttimeout(0)
    try:
        with Worker(len) as worker:
            assert worker.call(bytes(1 << 22)) == 1 << 22
    finally:
        socket.setdefaulttimeout(None)


@pytest.mark.parametrize(("name", "is_frozen"), [("python-app", True), ("uwsgi", False)])
def test_host_application_is_not_started_again(monkeypatch, tmp_path, name, is_frozen):
    (executable := tmp_path / name).write_text('#!/bin/sh\ntouch "$0.started"\n')
    executable.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(executable))
    monkeypatch.setattr(sys, "frozen", is_frozen, raising=False)
    with pytest.raises(WorkerError), Worker(len) as worker:
        worker.start()
    assert list(tmp_path.iterdir()) == [executable]


def test_no_task_starts_after_deadline():
    remaining = iter([True, True, False])
    assert run_tasks([partial(int, text) for text in "1234"], partial(next, remaining)) == [1, 2]
