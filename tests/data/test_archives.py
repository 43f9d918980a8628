import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from random import Random

import pytest

from openbench import UsageError
from openbench.data.archives import download, unpack
from openbench.storage import files

BODY = Random(0).randbytes(400_000)
CUT = 2**17


@pytest.fixture
def server():
    """Serves BODY on loopback, misbehaving in each of the ways listed in `script` first."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            httpd.starts.append(start)
            how = httpd.script.pop(0) if httpd.script else "well"
            body = {"no ranges": BODY, "wrong": bytes(len(BODY))}.get(how, BODY[start:])
            self.send_response({"gone": 404, "no ranges": 200, "page": 200}.get(how, 206))
            self.send_header("Content-Type", "text/html" if how == "page" else "application/gzip")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: {"cut": CUT, "gone": 0, "page": 0}.get(how)])

        def log_message(self, *_):
            pass

    httpd = HTTPServer(("127.0.0.1", 0), Handler)
    httpd.script, httpd.starts = [], []
    url = f"http://127.0.0.1:{httpd.server_port}/data.tgz?download=1"
    httpd.get = lambda: download(url, hashlib.sha256(BODY).hexdigest(), len(BODY)).read_bytes()
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def test_a_cut_download_resumes_and_is_then_kept(server):
    server.script = ["cut", "cut"]
    assert server.get() == server.get() == BODY
    assert server.starts == [0, CUT, 2 * CUT]


def test_a_later_attempt_takes_up_a_failed_one(server):
    server.script = ["cut", "gone", "page"]
    with pytest.raises(UsageError, match=r"(?s)web page.*--data"):
        server.get()
    assert server.get() == BODY
    assert server.starts[-1] == CUT


def test_a_server_without_ranges_starts_over(server):
    server.script = ["cut", "no ranges"]
    assert server.get() == BODY


def test_a_wrong_file_is_not_kept(server):
    server.script = ["wrong"]
    with pytest.raises(UsageError, match="checksum"):
        server.get()
    assert server.get() == BODY


def test_a_download_that_will_not_fit_does_not_start(server, monkeypatch):
    monkeypatch.setattr(files, "free_bytes", lambda folder: 1000)
    with pytest.raises(UsageError, match="Too little disk"):
        server.get()
    assert not server.starts


def tar_of(name):
    with tarfile.open("a.tgz", "w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(BODY)
        tar.addfile(member, io.BytesIO(BODY))
    return Path("a.tgz")


def test_a_member_cannot_leave_its_folder(home):
    with pytest.raises(UsageError, match="outside"):
        unpack(tar_of("../escaped"))
    assert not list(home.rglob("escaped"))


def test_a_truncated_archive_is_never_taken_for_whole():
    archive = tar_of("inside")
    assert (unpack(archive) / "inside").read_bytes() == BODY
    archive.write_bytes(archive.read_bytes()[:CUT])
    for _ in range(2):
        with pytest.raises(UsageError, match="Cannot unpack"):
            unpack(archive)
