"""Servers on loopback."""
import contextlib
import json
import os
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from driver import until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def daemon(port, *command):
    def is_listening():
        assert process.poll() is None, f"{command[0]} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            until(is_listening)
            yield process
        finally:
            process.kill()


class Receiver:
    """A web server that keeps what is posted to it. It answers with each of `statuses` in turn, and
    then with 200, and waits while `gate` is shut."""

    def __init__(self, *statuses, port=0):
        self.bodies, self.requests, self.statuses = [], [], list(statuses)
        self.gate = threading.Event()
        self.gate.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                receiver.requests.append((self.path, self.headers))
                receiver.gate.wait()
                status = receiver.statuses.pop(0) if receiver.statuses else 200
                if status == 200:
                    receiver.bodies.append(body)
                self.send_response(status)
                self.send_header("Retry-After", "1" if status == 429 else "0")
                self.send_header("Content-Length", str(len(self.path)))
                self.end_headers()
                self.wfile.write(self.path.encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.gate.set()
        self.server.shutdown()
        self.server.server_close()

    def changes(self):
        return [(body["key"], body["state"]) for body in self.bodies]


class Site(Receiver):
    """A web server whose replies to GET are each of `replies` in turn, and then the last again. One
    is a text, a status, or a function that is given the request's handler."""

    def __init__(self, *replies, port=0, kind="text/plain", tls=None):
        super().__init__(port=port)
        waiting, site = list(replies), self

        def answer(handler):
            site.requests.append((handler.path, handler.headers))
            reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            handler.send_response(reply if isinstance(reply, int) else 200)
            handler.send_header("Content-Type", kind)
            body = reply.encode() if isinstance(reply, str) else b""
            if not callable(reply):
                handler.send_header("Content-Length", str(len(body)))
            handler.end_headers()
            return reply(handler) if callable(reply) else handler.wfile.write(body)

        self.server.RequestHandlerClass.do_GET = answer
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
            self.url = self.url.replace("http", "https")


def certificate(name="server", subject="IP:127.0.0.1"):
    """Makes one that signs itself, and returns its file and its key's."""
    files = os.path.abspath(f"{name}.pem"), os.path.abspath(f"{name}.key")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", f"/CN={name}", "-addext",
                    f"subjectAltName={subject}", "-out", files[0], "-keyout", files[1]],
                   check=True, capture_output=True)
    return files
