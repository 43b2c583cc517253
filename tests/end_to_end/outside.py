"""Environments and servers outside the checkout."""

import contextlib
import functools
import http.server
import shutil
import subprocess
import sys
import threading


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


@contextlib.contextmanager
def environment(folder, *packages):
    """A new virtual environment's Python. It is deleted afterwards, being gigabytes."""
    uv("venv", "--no-project", "--python", sys.executable, folder)
    python = folder / "bin" / "python"
    try:
        uv("pip", "install", "--python", python, *packages)
        yield python
    finally:
        shutil.rmtree(folder)


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def served(folder):
    """The URL of `folder` on a loopback server."""
    handler = functools.partial(_Quiet, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
