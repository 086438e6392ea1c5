"""Runs an LLVM back end in a subprocess, and summarises its errors."""

import json
import subprocess
import sys
from contextlib import ExitStack

from vdialects.errors import UnsupportedError, format_single_line

from ..interrupts import shield_children
from . import llvm_worker
from .llvm_worker import CodeRequest


def summarize_stderr(stderr: bytes) -> str:
    """Return the `stderr` of a failed tool as one line, without its warnings."""
    lines = stderr.decode(errors="replace").splitlines()
    return format_single_line(" ".join(line for line in lines if "warning:" not in line), 500)


def compile_in_subprocess(request: CodeRequest) -> bytes:
    """Run `llvm_worker` on `request` in a subprocess, because LLVM aborts on unsupported IR."""
    command, pipe = [sys.executable, "-P", llvm_worker.__file__], subprocess.PIPE
    with ExitStack() as stack:
        with shield_children():
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
            stack.enter_context(process)
            stack.callback(process.wait)
            stack.callback(process.kill)
        stdout, stderr = process.communicate(json.dumps(request._asdict()).encode())
    if process.returncode:
        reason = summarize_stderr(stderr) or f"exit status {process.returncode}"
        raise UnsupportedError(
            f"LLVM cannot compile this for {request.cpu or request.triple}: {reason}"
        )
    return stdout
