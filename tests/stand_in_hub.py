"""A stand-in for the Hugging Face Hub on loopback, which the real clients reach by HF_ENDPOINT.

    with StandInHub() as hub:
        hub.repositories["datasets", "owner/name"] = {"README.md": b"...", "train.csv": b"..."}
        subprocess.run([...], env=hub.environment(cache_folder))

To upload, a client needs a token in `hub.writers`, which maps it to the owner it may write for.
Each request that it understands is one entry of ROUTES; others are listed in `hub.unhandled`.
"""

import base64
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
_JSON = ("Content-Type", "application/json")


class Request(NamedTuple):
    query: dict
    body: bytes
    # What the route's pattern found in the path.
    parts: dict
    token: str = ""


class Reply(NamedTuple):
    body: object = b""
    status: int = 200
    headers: tuple = ()


class NotFound(Exception):
    """Its arguments are the Hub's error code and any further headers."""


class Refused(Exception):
    """Its arguments are the status and the Hub's message."""


class StandInHub:
    def __init__(self):
        self.repositories = {}
        self.writers = {}
        # What each repository was created with, such as its sdk and visibility.
        self.settings = {}
        self.unpaid = set()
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

    def answer(self, method, url, body, token=""):
        address = urlsplit(url)
        for methods, pattern, route in ROUTES:
            if method in methods and (match := re.fullmatch(pattern, unquote(address.path))):
                request = Request(parse_qs(address.query), body, match.groupdict(), token)
                try:
                    return route(self, request)
                except Refused as error:
                    return Reply({"error": error.args[1]}, error.args[0], (_JSON,))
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
    name = request.parts["name"]
    private = hub.settings.get((request.parts["kind"], name), {}).get("visibility") == "private"
    return Reply({"id": name, "sha": _commit(files), "siblings": siblings, "private": private})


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
    # evaluate asks first for a tag named after its own version.
    if request.parts["revision"].startswith("v"):
        raise NotFound("RevisionNotFound")
    commit = ("X-Repo-Commit", _commit(files))
    if request.parts["path"] not in files:
        raise NotFound("EntryNotFound", commit)
    content = files[request.parts["path"]]
    return Reply(content, headers=(commit, ("ETag", f'"{_digest(content)}"')))


def _check_writer(hub, request, name):
    if request.token not in hub.writers:
        raise Refused(401, "Invalid credentials")
    if hub.writers[request.token] != name.partition("/")[0]:
        raise Refused(403, "You don't have the rights to write under this namespace")


def _create(hub, request):
    settings = json.loads(request.body)
    kind, name = f"{settings['type']}s", f"{settings['organization']}/{settings['name']}"
    _check_writer(hub, request, name)
    if settings["organization"] in hub.unpaid and settings.get("sdk") != "static":
        raise Refused(402, "Payment required")
    reply = {"url": f"{hub.url}/{kind}/{name}"}
    if (kind, name) in hub.repositories:
        return Reply(reply, 409)
    hub.repositories[kind, name] = {".gitattributes": b"", "README.md": b""}
    hub.settings[kind, name] = settings
    return Reply(reply)


def _upload_modes(hub, request):
    _check_writer(hub, request, request.parts["name"])
    paths = [file["path"] for file in json.loads(request.body)["files"]]
    modes = [{"path": path, "uploadMode": "regular", "shouldIgnore": False} for path in paths]
    return Reply({"files": modes})


def _make_commit(hub, request):
    _check_writer(hub, request, request.parts["name"])
    files = hub.files(request)
    for line in map(json.loads, request.body.splitlines()):
        if line["key"] == "file":
            files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        elif line["key"] == "deletedFile":
            del files[line["value"]["path"]]
    url = f"{hub.url}/{request.parts['kind']}/{request.parts['name']}/commit/{_commit(files)}"
    return Reply({"commitUrl": url, "commitOid": _commit(files)})


ROUTES = [
    (("POST",), "/api/repos/create", _create),
    (("POST",), "/api/validate-yaml", lambda *_: Reply({})),
    (("POST",), rf"/api/{REPOSITORY}/preupload/[^/]+", _upload_modes),
    (("POST",), rf"/api/{REPOSITORY}/commit/[^/]+", _make_commit),
    (("GET",), rf"/api/{REPOSITORY}(/revision/[^/]+)?", _information),
    (("GET",), rf"/api/{REPOSITORY}/tree/[^/]+(/(?P<path>.*))?", _tree),
    (("POST",), rf"/api/{REPOSITORY}/paths-info/[^/]+", _paths_information),
    (("GET", "HEAD"), rf"/{REPOSITORY}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", _download),
]


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        body, status, headers = self.server.hub.answer(self.command, self.path, sent, token)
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
