"""A process that imports the slow libraries once, and then forks a copy of itself for each request.

The standard library's fork server runs the caller's main script again in each copy, and a copy cannot
ask it for more copies, as a notebook's kernel must for its workers.
"""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
from importlib import import_module
from multiprocessing.connection import Connection
from typing import NamedTuple


class Program(NamedTuple):
    #: Its `main` is called.
    module: str
    arguments: list[str]
    environment: dict[str, str]


def serve(requests: socket.socket) -> Program:
    """Returns only in a new copy, with what that should run. A request is a channel and a standard input."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        channel, stdin = socket.recv_fds(requests, 1, 2)[1]
        if not os.fork():
            requests.close()
            return _watched_copy(Connection(channel), stdin)
        os.close(channel)
        os.close(stdin)


def _watched_copy(channel: Connection, stdin: int) -> Program:
    """Only a parent learns how a process ended, so one stays behind to pass that on."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if copy := os.fork():
        try:
            os.close(stdin)
            channel.send(os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1]))
        finally:
            os._exit(0)
    os.setsid()
    os.dup2(stdin, 0)
    os.close(stdin)
    with channel:
        channel.send(os.getpid())
        return Program(*json.loads(channel.recv_bytes()))


def main() -> None:
    requests, for_copies, *modules = sys.argv[1:]
    os.set_inheritable(int(for_copies), False)
    gc.disable()  # imports leave little garbage, and a collection would copy every page that it reads
    for name in modules:
        import_module(name)
    gc.freeze()
    gc.enable()
    program = serve(socket.socket(fileno=int(requests)))
    os.environ.clear()
    os.environ.update(program.environment)
    tempfile.tempdir = None  # so that TMPDIR is read again
    sys.argv[1:] = program.arguments
    import_module(program.module).main()


if __name__ == "__main__":
    main()
