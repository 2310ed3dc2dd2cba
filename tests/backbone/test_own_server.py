import os
import shutil
import socket
import stat
import time

import pytest

from upline import Case
from upline.errors import ServerError
from upline.graph.database import Graph
from upline.servers import java


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_server_is_private(host):
    server = host._workspace.server
    listening = [link.laddr for link in server.running().net_connections() if link.status == "LISTEN"]
    assert [(ip.removeprefix("::ffff:"), port) for ip, port in listening] == [("127.0.0.1", server.port)]
    assert server.password not in " ".join(server.running().cmdline())
    if os.name == "posix":
        assert stat.S_IMODE((server.home / "password").stat().st_mode) == 0o600
        assert stat.S_IMODE(host.path.stat().st_mode) == 0o700
    for password in "neo4j", "":
        with pytest.raises(ServerError, match="refused the password"):
            Graph.connect(server.uri, "neo4j", password).read("RETURN 1")


def test_a_case_outlives_a_kill_a_taken_port_and_a_move(own_folder, case, transfer_list, monkeypatch):
    first = Case.create(own_folder.with_name("first"))
    server = first._workspace.server
    try:
        first.load(transfer_list([("a1", "a2", 5)]))
        assert case.status()["transfers"] == 0  # a second case, open at the same time
        killed = server.running()
        killed.kill()
        wait_until(lambda: not killed.is_running())
        with socket.create_server(("127.0.0.1", server.port)) as taken:
            assert first.query("MATCH ()-[t:TRANSFER]->() RETURN t.amount")["t.amount"].tolist() == [5]
            assert server.port != taken.getsockname()[1]
    finally:
        first.stop()
    shutil.move(first.path, own_folder)

    monkeypatch.setenv("UPLINE_IDLE_MINUTES", "0.04")
    with Case(own_folder) as moved:
        assert moved.query("MATCH ()-[f:NET_FLOW]->() RETURN f.amount AS amount")["amount"].tolist() == [5]
        time.sleep(4)
        assert moved.status()["running"], "a connected client keeps it up"
    wait_until(lambda: not moved._workspace.server.running())


def test_a_server_without_gds_is_named_as_such(own_folder, tmp_path, upline, monkeypatch):
    """The real Neo4j, started from jars that leave GDS out."""
    plain = tmp_path / "jars"
    (plain / "plugins").mkdir(parents=True)
    (plain / "lib").symlink_to(java.fetch_jars() / "lib")
    for place in "upline.servers.java", "upline.servers.jars":
        monkeypatch.setattr(f"{place}.fetch_jars", lambda: plain)
    monkeypatch.setattr(java, "_class_archive", lambda *_: plain / "none")
    server = Case.create(own_folder)._workspace.server
    server.start()
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    refused = upline("init", tmp_path / "joined", "--uri", server.uri)
    assert refused.status == 1
    assert "no Graph Data Science (GDS) plugin" in refused.err
    assert not (tmp_path / "joined").exists()
