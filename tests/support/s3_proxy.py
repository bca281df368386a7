"""A relay in front of the test's own S3 server, which counts requests and can inject faults."""

import threading
from fnmatch import fnmatchcase
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

_SIGNED = ("authorization", "x-amz-date", "if-match", "if-none-match")


class Call(NamedTuple):
    method: str
    # The bucket and the key. A listing has no key.
    path: str
    sent: int
    received: int


def _without_conditions(server, method, path, headers, body):
    """The conditions are signed, so the request is signed again without them."""
    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    kept = {k: v for k, v in headers.items() if k.lower() not in _SIGNED}
    request = AWSRequest(method, f"http://{headers['Host']}{path}", kept, body)
    S3SigV4Auth(Credentials(server.key, server.secret), "s3", "us-east-1").add_auth(request)
    return dict(request.headers)


class Proxy(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, server):
        self.calls, self.ignores_conditions, self.cuts_short = [], False, False
        # Each takes a request's method and path. True drops the connection.
        self.before = self.after = lambda method, path: False
        # As an IAM policy's patterns, for keys and for a listing's prefix. None allows all.
        self.allowed = None
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                path, headers = unquote(urlsplit(self.path).path).strip("/"), dict(self.headers)
                headers.pop("Expect", None)
                self.close_connection = True
                if proxy.before(self.command, path):
                    return
                if proxy.ignores_conditions:
                    headers = _without_conditions(server, self.command, self.path, headers, body)
                connection = HTTPConnection("127.0.0.1", server.ports["s3.port"])
                connection.request(self.command, self.path, body, headers)
                answer = connection.getresponse()
                content = answer.read()
                connection.close()
                if proxy.denies(self.path, answer.status):
                    self.deny()
                    return
                proxy.calls.append(Call(self.command, path, len(body), len(content)))
                if proxy.after(self.command, path):
                    return
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name.lower() != "transfer-encoding":
                        self.send_header(name, value)
                if not answer.getheader("Content-Length"):
                    self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content[:-1] if proxy.cuts_short else content)
                self.close_connection = proxy.cuts_short

            def deny(self):
                content = b"<Error><Code>AccessDenied</Code></Error>"
                self.send_response(403)
                self.send_header("Content-Length", str(len(content)))
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = relay

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def denies(self, target, status):
        """The strictest reading: who cannot list the whole bucket is not told of a missing key."""
        if self.allowed is None:
            return False
        url = urlsplit(target)
        name = unquote(url.path).strip("/").partition("/")[2]
        name = name or parse_qs(url.query).get("prefix", [""])[0]
        return status == 404 or not any(fnmatchcase(name, each) for each in self.allowed)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
