"""Runs the `vd-*` commands in forks of one interpreter, to save a second of imports for each.

The shell calls this file as a client, which sends its arguments, directory, environment and
standard streams to the server. The fork runs the installed script and exits as usual.
"""

import marshal
import os
import socket
import sys

COMMANDS = ("vd-opt", "vd-run", "vd-build")
PRELOADED_MODULES = (
    "vdialects.patterns.pipelines",
    "vdialects.tools.backend",
    "vdialects.tools.commands.build",
    "vdialects.tools.commands.opt",
    "vdialects.tools.commands.run",
)


def format_shell_functions(address):
    """Return Bash functions, named as `COMMANDS`, that call the server at `address`."""
    import shlex

    client = shlex.join([sys.executable, "-IS", __file__, "request", str(address)])
    return "".join(f'{name}() {{ {client} {name} "$@"; }}\n' for name in COMMANDS)


def request_command(address, arguments):
    """Run the command `arguments` on the server, and return its exit status."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"\0"], [0, 1, 2])
        connection.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))
        connection.shutdown(socket.SHUT_WR)
        return int(connection.recv(16))


def fork_for_request(listener):
    """Accept connections forever. Return only in a fork, with the connection that it serves."""
    import signal

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for the supervisors.
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if (process_id := os.fork()) == 0:
                return connection
            # This supervisor reports the status, so that a crash reaches the client too.
            status = os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
            connection.sendall(b"%d" % status)
            os._exit(0)
        connection.close()


def serve_commands(listener):
    import gc
    import importlib
    import runpy

    for name in PRELOADED_MODULES:
        importlib.import_module(name)
    gc.freeze()
    with fork_for_request(listener) as connection, connection.makefile("rb") as request:
        for standard_stream, descriptor in enumerate(socket.recv_fds(connection, 1, 3)[1]):
            os.dup2(descriptor, standard_stream)
            os.close(descriptor)
        arguments, directory, environment = marshal.loads(request.read())
    listener.close()
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    runpy.run_path(os.path.join(os.path.dirname(sys.executable), arguments[0]), None, "__main__")


if __name__ == "__main__":
    if sys.argv[1] == "request":
        sys.exit(request_command(sys.argv[2], sys.argv[3:]))
    serve_commands(socket.socket(fileno=int(sys.argv[2])))
