"""Runs functions in a subprocess, so that a crash or an infinite loop is reported, not fatal."""

import gc
import multiprocessing
import os
import signal
import tempfile
import traceback

TIMEOUT_SECONDS = 120
"""The CPU time that one call may take."""
_DEADLOCK_SECONDS = 900


class WorkerError(Exception):
    """The call raised an exception, crashed or timed out. The first line says which."""


def _measure_cpu_seconds():
    return sum(os.times()[:4])


def _serve(connection, temporary_directory):
    os.environ.update(VD_STRICT="1", VD_NO_CACHE="1")
    tempfile.tempdir = temporary_directory
    gc.set_threshold(200_000)  # At the default, collection takes a tenth of the time.
    while True:
        start = _measure_cpu_seconds()
        try:
            function, arguments = connection.recv()
        except EOFError:
            return
        signal.setitimer(signal.ITIMER_PROF, TIMEOUT_SECONDS)
        try:
            result, error_message = function(*arguments), None
        except Exception as error:
            result = None
            error_message = f"{type(error).__name__}: {error}\n{traceback.format_exc(-6)}"
        connection.send((result, error_message, _measure_cpu_seconds() - start))


class Worker:
    """A subprocess, which starts on the first call and again after a crash."""

    def __init__(self):
        self._process = None
        self.cpu_seconds = 0.0
        """The total of all calls that returned, their subprocesses included."""

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._connection, child_connection = context.Pipe()
        self._directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        arguments = (child_connection, self._directory.name)
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        child_connection.close()

    def call(self, function, *arguments):
        """Return `function(*arguments)`, or raise `WorkerError`. All must be picklable."""
        if self._process is None:
            self._start()
        self._connection.send((function, arguments))
        if not self._connection.poll(_DEADLOCK_SECONDS):
            self.close()
            raise WorkerError("timeout")
        try:
            result, error_message, seconds = self._connection.recv()
        except EOFError:
            self._process.join()
            code = self._process.exitcode
            self.close()
            reason = "timeout" if code == -signal.SIGPROF else f"crash: exit code {code}"
            raise WorkerError(reason) from None
        self.cpu_seconds += seconds
        if error_message:
            raise WorkerError(error_message)
        return result

    def close(self):
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._connection.close()
            self._directory.cleanup()
            self._process = None
