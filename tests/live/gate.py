"""A relay in front of the S3 server, which holds one request so that a test can act at that point."""

import re
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Trap:
    """Holds the first request that matches, and drops it when the trap is left."""

    def __init__(self, pattern):
        self.pattern, self.caught_by = re.compile(pattern.encode()), None
        self._left, self._turn = threading.Event(), threading.Lock()

    def holds(self, data, name):
        with self._turn:
            if self.caught_by or not self.pattern.match(data):
                return False
            self.caught_by = name
        self._left.wait()
        return True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._left.set()


class _Relay(BaseRequestHandler):
    def handle(self):
        gate = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", gate.target)) as server:
            threading.Thread(target=_pass, args=[server, self.request], daemon=True).start()
            _pass(self.request, server, lambda x: any(t.holds(x, gate.name) for t in gate.traps))


def _pass(source, target, is_dropped=lambda _: False):
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while (data := source.recv(1 << 20)) and not is_dropped(data):
            target.sendall(data)
    for each in (source, target):
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


class Gate(ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 64

    def __init__(self, name, target, traps):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.name, self.target, self.traps = name, target, traps
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
