"""An embeddings endpoint on loopback that keeps the OpenAI API's published limits."""

import json
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


def bag_of_words(text, dim=32):
    """Texts that share words get like vectors."""
    words = set(text.lower().split()) or {""}
    return sum(np.random.default_rng(zlib.crc32(word.encode())).standard_normal(dim) for word in words)


def reply(status, body=b"", **headers):
    """A scripted answer. Underscores in a header's name stand for hyphens."""

    def send(handler):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        handler.send_response(status)
        for name, value in {"Content_Length": len(content), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(content)

    return send


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        answer = self.server.script.pop(0) if self.server.script else self.server.always
        with suppress(ConnectionError):
            (answer or _Handler.embed)(self)

    def embed(self):
        texts = self.body["input"]
        tokens = [len(text.encode()) for text in texts]  # The worst case: a token a byte.
        if not 0 < len(texts) <= 2048 or min(tokens) == 0 or max(tokens) > 8192 or sum(tokens) > 300_000:
            return reply(400, {"error": {"message": "past a limit", "type": "invalid_request_error"}})(self)
        dim = self.body.get("dimensions", 32)
        data = [{"index": n, "embedding": bag_of_words(text, dim).tolist()} for n, text in enumerate(texts)]
        return reply(200, {"object": "list", "data": data[::-1]})(self)  # Only `index` gives the order.

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serve():
    """Yields the server. Each of its `script` answers one request, and then `always` does, if set."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.script, server.always = [], [], None
        server.url = f"http://127.0.0.1:{server.server_port}/v1/embeddings"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
