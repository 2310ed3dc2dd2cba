"""Against a mirror on loopback that serves two small stand-ins for the jars."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from upline.errors import ServerError
from upline.servers import jars

CONTENTS = {"org/neo4j/core/1/core-1.jar": b"core", "org/neo4j/gds/proc/1/proc-1.jar": b"procedures"}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    served = tmp_path / "mirror"
    for address, content in CONTENTS.items():
        (served / address).parent.mkdir(parents=True)
        (served / address).write_bytes(content)
    pinned = [
        jars.Jar(a, len(content), hashlib.sha256(content).hexdigest()) for a, content in CONTENTS.items()
    ]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("UPLINE_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("UPLINE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(jars, "pinned_jars", lambda: pinned)
        monkeypatch.setattr(jars, "RETRIES", 0)
        yield served
        server.shutdown()


def test_jars_are_fetched_once(mirror):
    home = jars.fetch_jars()
    for address in CONTENTS:
        (mirror / address).unlink()
    assert jars.fetch_jars() == home
    assert (home / "lib/core-1.jar").read_bytes() == b"core"
    assert (home / "plugins/proc-1.jar").read_bytes() == b"procedures"


def test_a_corrupt_download_is_never_kept(mirror):
    served = mirror / "org/neo4j/core/1/core-1.jar"
    served.write_bytes(b"c0re")
    with pytest.raises(ServerError, match=r"core-1\.jar.*wrong checksum.*UPLINE_MAVEN_MIRROR"):
        jars.fetch_jars()
    assert not list((jars.home() / "lib").iterdir())
    served.write_bytes(b"core")
    assert (jars.fetch_jars() / "lib/core-1.jar").read_bytes() == b"core"


def test_a_failed_download_names_the_file(mirror):
    (mirror / "org/neo4j/core/1/core-1.jar").unlink()
    with pytest.raises(ServerError, match=r"Couldn't fetch core-1\.jar"):
        jars.fetch_jars()


def test_a_cut_off_file_in_the_cache_is_fetched_again(mirror):
    cached = jars.fetch_jars() / "lib/core-1.jar"
    cached.write_bytes(b"co")
    jars.fetch_jars()
    assert cached.read_bytes() == b"core"
