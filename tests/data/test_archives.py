import hashlib
import io
import socket
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from random import Random

import pytest

from openbench import UsageError
from openbench.data.archives import unpack
from openbench.data.downloads import download
from openbench.storage import files

BODY = Random(0).randbytes(400_000)
CUT = 2**17
PAGE = b"\n<!DOCTYPE html><title>Sign in</title>"


@pytest.fixture
def server():
    """Serves BODY on loopback, misbehaving in each of the ways listed in `script` first."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            httpd.starts.append(start)
            how = httpd.script.pop(0) if httpd.script else "well"
            bodies = {"no ranges": BODY, "wrong": bytes(len(BODY)), "untyped page": PAGE}
            body = bodies.get(how, BODY[start:])
            status = {"gone": 404, "no ranges": 200, "page": 200, "untyped page": 200}
            self.send_response(status.get(how, 206))
            self.send_header("Content-Type", "text/html" if how == "page" else "application/gzip")
            if how != "no length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: {"cut": CUT, "no length": CUT, "gone": 0}.get(how)])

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
    server.script = ["cut", "no length"]
    assert server.get() == server.get() == BODY
    assert server.starts == [0, CUT, 2 * CUT]


@pytest.mark.parametrize("page", ["page", "untyped page"])
def test_a_later_attempt_takes_up_a_failed_one(server, page):
    server.script = ["cut", "gone", page]
    with pytest.raises(UsageError, match=r"(?s)web page.*--data"):
        server.get()
    assert server.get() == BODY
    assert server.starts[-1] == CUT


def test_a_server_that_is_down_is_named():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening, so it refuses
        with pytest.raises(UsageError, match=r"(?s)Could not download.*data\.tgz yourself"):
            download(f"http://127.0.0.1:{ours.getsockname()[1]}/data.tgz", "0", 10)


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


def zip_of(name):
    with zipfile.ZipFile("a.zip", "w") as zipped:
        zipped.writestr(name, BODY)
    return Path("a.zip")


def link_to(name):
    with tarfile.open("a.tar", "w") as tar:
        member = tarfile.TarInfo("escaped")
        member.type, member.linkname = tarfile.SYMTYPE, name
        tar.addfile(member)
    return Path("a.tar")


@pytest.mark.parametrize("archive_of", [tar_of, zip_of, link_to])
def test_a_member_cannot_leave_its_folder(home, archive_of):
    with pytest.raises(UsageError, match="outside"):
        unpack(archive_of("../escaped"))
    assert not list(home.rglob("escaped"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_accents_survive_a_zip_that_does_not_state_its_encoding(encoding):
    name = "Möwe".encode(encoding)
    archive = zip_of("?" * len(name))
    archive.write_bytes(archive.read_bytes().replace(b"?" * len(name), name))
    assert [file.name for file in unpack(archive).iterdir()] == ["Möwe"]


@pytest.mark.parametrize("extra", [0, 100])
def test_a_tar_that_is_cut_between_its_members_is_refused(extra):
    with tarfile.open("a.tar", "w", format=tarfile.GNU_FORMAT) as tar:
        for name in "abc":
            tar.addfile(tarfile.TarInfo(name))
    archive = Path("a.tar")
    assert len(list(unpack(archive).iterdir())) == 3
    archive.write_bytes(archive.read_bytes()[: 2 * tarfile.BLOCKSIZE + extra])
    with pytest.raises(UsageError, match=r"a\.tar .*cut short"):
        unpack(archive)


def test_a_changed_byte_in_a_compressed_tar_is_noticed():
    content = bytearray((archive := tar_of("inside")).read_bytes())
    content[CUT] ^= 1
    archive.write_bytes(content)
    with pytest.raises(UsageError, match="Cannot unpack"):
        unpack(archive)


def test_a_truncated_archive_is_never_taken_for_whole():
    archive = tar_of("inside")
    assert (unpack(archive) / "inside").read_bytes() == BODY
    archive.write_bytes(archive.read_bytes()[:CUT])
    for _ in range(2):
        with pytest.raises(UsageError, match="Cannot unpack"):
            unpack(archive)
