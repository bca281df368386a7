"""Real servers on loopback, for alerts to be sent to."""

import email
import email.policy
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Webhook(ThreadingHTTPServer):
    def __init__(self):
        self.messages, self.pings, self.status = [], [], 200
        # Whether the service takes a request's body.
        self.accepts = lambda _: True
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                self.answer(server.messages, body | {"path": self.path}, server.accepts(body))

            def do_PUT(self):
                text = self.rfile.read(int(self.headers["Content-Length"])).decode()
                self.answer(server.messages, {"path": self.path, "text": text})

            def do_GET(self):
                self.answer(server.pings, self.path)

            def answer(self, record, entry, is_accepted=True):
                status = server.status if is_accepted else 400
                if status == 200:
                    record.append(entry)
                reply = json.dumps({"requestId": f"id{len(record)}"}).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def target(self, path, scheme="json"):
        return f"{scheme}://127.0.0.1:{self.server_port}/{path}"


class Mailbox:
    def __init__(self):
        self.messages = []
        self.server = Controller(self, hostname="127.0.0.1", port=free_port())
        self.target = (
            f"mailto://127.0.0.1:{self.server.port}?from=audit@example.com&to=ops@example.com"
        )

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"

    def __enter__(self):
        self.server.start()
        return self

    def __exit__(self, *_):
        self.server.stop()
