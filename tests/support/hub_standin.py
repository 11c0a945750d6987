"""A loopback stand-in for the Hugging Face Hub: the calls that a push makes."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "hf_standin"
LICENSES = {"apache-2.0", "mit", "cc-by-4.0", "other"}


@dataclass
class Repo:
    private: bool
    files: dict[str, bytes] = field(default_factory=lambda: {".gitattributes": b"*.parquet filter=lfs\n"})
    commits: int = 0
    refs: dict[str, "Repo"] = field(default_factory=dict)  # its other branches, and its tags

    @property
    def sha(self):
        return hashlib.sha1(str(self.commits).encode()).hexdigest()


class Refusal(Exception):
    def __init__(self, status, message, code=None, **body):
        self.status, self.code, self.body = status, code, {"error": message, **body}


class HubStandIn:
    """Set `uploads_left` to refuse large-file uploads after that many, or `refuse_commits` to refuse every commit."""

    def __init__(self):
        self.repos: dict[str, Repo] = {}
        self.blobs: dict[str, bytes] = {}
        self.uploads_left = None
        self.refuse_commits = False
        self.files_a_commit, self.most_commits = 100, None
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_XET": "1", "HF_HUB_OFFLINE": "0"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method, path, authorization, body):
        name = r"([^/]+/[^/]+?)"
        routes = {
            "POST /api/repos/create": self._create,
            "POST /api/validate-yaml": self._validate,
            f"GET /api/datasets/{name}(?:/revision/([^/]+))?": self._info,
            f"GET /api/datasets/{name}/tree/([^/]+)": self._tree,
            f"POST /api/datasets/{name}/preupload/([^/]+)": self._preupload,
            f"POST /datasets/{name}.git/info/lfs/objects/batch": self._batch,
            f"POST /api/datasets/{name}/commit/([^/]+)": self._commit,
            f"(?:GET|HEAD) /datasets/{name}/resolve/([^/]+)/(.+)": self._download,
            f"POST /api/datasets/{name}/branch/([^/]+)": self._branch,
            f"POST /api/datasets/{name}/tag/([^/]+)": self._tag,
            "PUT /blobs/(.+)": self._put,
        }
        for pattern, route in routes.items():
            if found := re.fullmatch(pattern, f"{method} {path}"):
                if method != "PUT" and authorization != f"Bearer {TOKEN}":
                    raise Refusal(401, "Invalid credentials in Authorization header")
                with self._lock:
                    return route(body, *found.groups())
        raise Refusal(404, "Not found")

    def _repo(self, name, revision=None):
        if name not in self.repos:
            raise Refusal(404, "Repository not found")
        main = self.repos[name]
        known = {ref.sha: ref for ref in (*main.refs.values(), main)} | main.refs | {"main": main}
        if (revision := unquote(revision or "main")) not in known:
            raise Refusal(404, "Revision not found", code="RevisionNotFound")
        return known[revision]

    def _branch(self, body, name, branch, start="main"):
        if (branch := unquote(branch)) in (*self._repo(name).refs, "main"):
            raise Refusal(409, "Reference already exists")
        self._repo(name).refs[branch] = replace(self._repo(name, start), refs={})
        return {}

    def _tag(self, body, name, revision):
        return self._branch(body, name, json.loads(body)["tag"], revision)

    def _create(self, body):
        asked = json.loads(body)
        name = f"{asked['organization']}/{asked['name']}"
        url = f"{self.url}/datasets/{name}"
        if asked.get("type") != "dataset":
            raise Refusal(400, "Only datasets live here")
        if name in self.repos:
            raise Refusal(409, "You already created this dataset repo", url=url)
        self.repos[name] = Repo(private=asked.get("visibility") == "private")
        return {"url": url}

    def _validate(self, body):
        header = yaml.safe_load(json.loads(body)["content"].split("---\n")[1])
        if header.get("license", "mit") not in LICENSES:
            raise Refusal(400, "Invalid metadata", errors=[{"message": '"license" must be one of the listed ids'}])
        if header.get("license") == "other" and not header.get("license_name"):
            raise Refusal(400, "Invalid metadata", errors=[{"message": '"license_name" is required'}])
        return {}

    def _info(self, body, name, revision):
        return {"id": name, "sha": self._repo(name, revision).sha, "private": self._repo(name).private}

    def _tree(self, body, name, revision):
        files = self._repo(name, revision).files.items()
        return [_listed(path, data) for path, data in files]

    def _download(self, body, name, revision, path):
        repo = self._repo(name, revision)
        if path not in repo.files:
            raise Refusal(404, "Entry not found", code="EntryNotFound")
        return repo.files[path], {"X-Repo-Commit": repo.sha, "ETag": _oid(path, repo.files[path])}

    def _preupload(self, body, name, revision):
        held = self._repo(name, revision).files
        paths = [file["path"] for file in json.loads(body)["files"]]
        return {
            "files": [
                {"path": path, "uploadMode": "lfs" if _is_large(path) else "regular", "shouldIgnore": False}
                | ({"oid": _oid(path, held[path])} if path in held else {})
                for path in paths
            ]
        }

    def _batch(self, body, name):
        objects = json.loads(body)["objects"]
        for blob in objects:
            if blob["oid"] not in self.blobs:
                blob["actions"] = {"upload": {"href": f"{self.url}/blobs/{blob['oid']}"}}
        return {"objects": objects}

    def _put(self, body, oid):
        if self.uploads_left == 0 or hashlib.sha256(body).hexdigest() != oid:
            raise Refusal(400, "The upload was cut short")
        if self.uploads_left:
            self.uploads_left -= 1
        self.blobs[oid] = body
        return {}

    def _commit(self, body, name, revision):
        repo = self._repo(name, revision)
        if self.refuse_commits or repo.commits == self.most_commits:
            raise Refusal(500, "Internal error")
        if len(body.splitlines()) > 1 + self.files_a_commit:
            raise Refusal(504, "Gateway timeout")
        files = dict(repo.files)
        for line in map(json.loads, body.splitlines()):
            value = line["value"]
            match line["key"]:
                case "header" if value.get("parentCommit", repo.sha) != repo.sha:
                    raise Refusal(412, "A commit has happened since")
                case "file":
                    files[value["path"]] = base64.b64decode(value["content"])
                case "lfsFile":
                    files[value["path"]] = self.blobs[value["oid"]]
                case "deletedFile":
                    del files[value["path"]]
        repo.files, repo.commits = files, repo.commits + 1
        return {"commitUrl": f"{self.url}/datasets/{name}/commit/{repo.sha}", "commitOid": repo.sha}


def _is_large(path):
    return path.endswith(".parquet")


def _listed(path, data):
    """For a large file, git holds only a pointer."""
    entry = {"type": "file", "path": path, "size": len(data), "oid": _oid(path, data)}
    lfs = {"oid": entry["oid"], "size": len(data), "pointerSize": 130}
    return entry | {"oid": _oid("pointer", entry["oid"].encode()), "lfs": lfs} if _is_large(path) else entry


def _oid(path, data):
    if _is_large(path):
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            asked = self.command, urlsplit(self.path).path, self.headers.get("Authorization"), body
            status, reply = 200, self.server.hub.answer(*asked)
        except Refusal as refusal:
            status, reply = refusal.status, refusal.body
            if refusal.code:
                reply = json.dumps(reply).encode(), {"X-Error-Code": refusal.code}
        is_file = isinstance(reply, tuple)
        data, headers = reply if is_file else (json.dumps(reply).encode(), {"Content-Type": "application/json"})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = _serve

    def log_message(self, *_):
        pass
