"""A search server whose semantic path is slow, and which falls back without an error."""

import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

RECORDS = {
    "deploy-freeze.md": "Releases are forbidden on Fridays because nobody is around to roll back.",
    "backup-window.md": "Database snapshots are taken nightly and kept for thirty days.",
    "pager.md": "The engineer on call must answer an alert within fifteen minutes.",
    "invoices.md": "Customers are billed monthly in euros through Stripe.",
    "passwords.md": "Credentials belong in the vault and never in the repository.",
    "style.md": "Indent Python with four spaces and sort the imports.",
    "lunch.md": "The team eats pizza together every Wednesday.",
    "laptop.md": "New hires receive a MacBook during their first week.",
}
PARAPHRASES = {
    "deploy-freeze.md": "can we ship code right before weekends",
    "backup-window.md": "how long do saved copies of our data last",
    "pager.md": "how fast should whoever has duty respond to incidents",
    "invoices.md": "which currency do clients pay",
    "passwords.md": "where should secrets be stored",
}
_MEANS = {"ship": "releases", "copies": "snapshots", "incidents": "alert", "clients": "customers"}


def lexical(query, records=RECORDS):
    asked = set(re.findall(r"\w+", query.lower()))
    scores = {name: asked & set(re.findall(r"\w+", text.lower())) for name, text in records.items()}
    return sorted(filter(scores.get, scores), key=lambda name: -len(scores[name]))


def by_thesaurus(query):
    """Knows four of the five paraphrases, since real embeddings miss some too."""
    return lexical(" ".join(_MEANS.get(word, word) for word in query.split()))


@contextmanager
def serving(log, *, timeout_s, semantic_s, semantic=by_thesaurus, records=RECORDS):
    """Gives the address, and appends a line to `log` for each search."""

    def slowly(query):
        time.sleep(semantic_s)
        return semantic(query)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.search(parse_qs(urlsplit(self.path).query)["q"][0])

        def do_POST(self):
            self.search(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["q"])

        def search(self, query):
            at, started = datetime.now(UTC), time.perf_counter()
            try:
                found, used = pool.submit(slowly, query).result(timeout_s), "semantic"
            except TimeoutError:
                found, used = lexical(query, records), "lexical"
            line = {
                "at": at.isoformat(),
                "latency_ms": (time.perf_counter() - started) * 1000,
                "mode_requested": "semantic",
                "mode_used": used,
            }
            with log.open("a") as stream:
                stream.write(json.dumps(line) + "\n")
            results = [{"path": f"/srv/notes/{name}", "text": records[name]} for name in found]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"results": results}).encode())

        def log_message(self, *_):
            pass

    with ThreadPoolExecutor(16) as pool, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/search"
        finally:
            server.shutdown()
