"""A stand-in for the Hugging Face Hub on loopback, which the real clients reach by HF_ENDPOINT.

    with StandInHub() as hub:
        hub.repositories["datasets", "owner/name"] = {"README.md": b"...", "train.csv": b"..."}
        subprocess.run([...], env=hub.environment(cache_folder))

Each request that it understands is one entry of ROUTES; others are listed in `hub.unhandled`.
"""

import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

REPOSITORY = r"(?P<kind>datasets|spaces)/(?P<name>[^/]+/[^/]+)"


class Request(NamedTuple):
    query: dict
    body: bytes
    # What the route's pattern found in the path.
    parts: dict


class Reply(NamedTuple):
    body: object = b""
    status: int = 200
    headers: tuple = ()


class NotFound(Exception):
    """Its arguments are the Hub's error code and any further headers."""


class StandInHub:
    def __init__(self):
        self.repositories = {}
        self.unhandled = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, cache):
        """For a client's process: this Hub, an empty cache, and none of the user's settings."""
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(cache),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_XET": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "no_proxy": "127.0.0.1",
        }

    def files(self, request):
        try:
            return self.repositories[request.parts["kind"], request.parts["name"]]
        except KeyError:
            raise NotFound("RepoNotFound") from None

    def answer(self, method, url, body):
        address = urlsplit(url)
        for methods, pattern, route in ROUTES:
            if method in methods and (match := re.fullmatch(pattern, unquote(address.path))):
                try:
                    return route(self, Request(parse_qs(address.query), body, match.groupdict()))
                except NotFound as error:
                    code, *headers = error.args
                    return Reply({"error": code}, 404, (("X-Error-Code", code), *headers))
        self.unhandled.append(f"{method} {url}")
        return Reply({"error": "The stand-in does not know this request."}, 404)


def _digest(content):
    return hashlib.sha1(content).hexdigest()


def _commit(files):
    return _digest(repr(sorted(files.items())).encode())


def _entries(files):
    folders = {str(folder) for path in files for folder in PurePosixPath(path).parents} - {"."}
    return [
        *({"type": "directory", "path": path, "oid": _digest(path.encode())} for path in folders),
        *(
            {"type": "file", "path": path, "oid": _digest(content), "size": len(content)}
            for path, content in files.items()
        ),
    ]


def _information(hub, request):
    files = hub.files(request)
    siblings = [{"rfilename": path} for path in files]
    return Reply({"id": request.parts["name"], "sha": _commit(files), "siblings": siblings})


def _tree(hub, request):
    folder = PurePosixPath(request.parts["path"] or ".")
    depth = None if request.query.get("recursive", [""])[0].lower() == "true" else 1
    entries = _entries(hub.files(request))
    found = [entry for entry in entries if folder in PurePosixPath(entry["path"]).parents[:depth]]
    if not found:
        raise NotFound("EntryNotFound")
    return Reply(found)


def _paths_information(hub, request):
    paths = parse_qs(request.body.decode())["paths"]
    return Reply([entry for entry in _entries(hub.files(request)) if entry["path"] in paths])


def _download(hub, request):
    files = hub.files(request)
    commit = ("X-Repo-Commit", _commit(files))
    if request.parts["path"] not in files:
        raise NotFound("EntryNotFound", commit)
    content = files[request.parts["path"]]
    return Reply(content, headers=(commit, ("ETag", f'"{_digest(content)}"')))


ROUTES = [
    (("GET",), rf"/api/{REPOSITORY}(/revision/[^/]+)?", _information),
    (("GET",), rf"/api/{REPOSITORY}/tree/[^/]+(/(?P<path>.*))?", _tree),
    (("POST",), rf"/api/{REPOSITORY}/paths-info/[^/]+", _paths_information),
    (("GET", "HEAD"), rf"/{REPOSITORY}/resolve/[^/]+/(?P<path>.+)", _download),
]


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body, status, headers = self.server.hub.answer(self.command, self.path, sent)
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", len(body))):
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = _serve

    def log_message(self, *_):
        pass
