"""docker-compose.yml with no Docker engine: its checked form, and its services as local processes."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from benchmarks.pool import Worker, until
from upline import Case
from upline.servers import redis
from upline.servers.conda import program
from upline.servers.neo4j import FIXED_SETTINGS, LocalNeo4j

ROOT = Path(__file__).parents[2]
SECRETS = {"NEO4J_PASSWORD": "neo4j-secret", "REDIS_PASSWORD": "redis secret/@", "UPLINE_TOKEN": "t" * 24}
SMALL = {"UPLINE_NEO4J_HEAP": "1g", "UPLINE_NEO4J_PAGE_CACHE": "128m"}


def config(variables):
    compose = program("docker-compose", "docker-compose", "5.5.1")
    command = [compose, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    checked = config(SECRETS | SMALL)
    assert checked.returncode == 0, checked.stderr
    return json.loads(checked.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_there_is_no_default_password(missing):
    checked = config({name: value for name, value in SECRETS.items() if name != missing})
    assert checked.returncode != 0
    assert missing in checked.stderr


def test_services_are_on_loopback_checked_and_kept_on_volumes(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {
        "127.0.0.1"
    }
    for name in "neo4j", "redis", "worker", "workbench":
        assert services[name]["healthcheck"]["test"]
        assert any(volume["type"] == "volume" for volume in services[name]["volumes"])
    assert not {"ports", "container_name"} & set(services["worker"]), "workers couldn't be scaled"
    commands = json.dumps([[each["command"], each.get("healthcheck")] for each in services.values()])
    assert not [secret for secret in SECRETS.values() if secret in commands]


def test_neo4j_is_as_quiet_and_closed_as_a_cases_own(services):
    settings = neo4j_settings(services["neo4j"])
    shared = {
        key: value for key, value in FIXED_SETTINGS.items() if re.search("security|report|telemetry", key)
    }
    assert len(shared) >= 4
    assert shared.items() <= settings.items()


def test_the_image_copies_only_what_is_let_through():
    copied = re.findall(r"^COPY (.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == set(" ".join(copied).split())


def neo4j_settings(service):
    """Spelled as the image's entry point spells them."""
    return {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in service["environment"].items()
        if name not in ("NEO4J_AUTH", "NEO4J_PLUGINS")
    }


def on_this_machine(services, folder):
    """The services with free loopback ports and a local folder in place of their own."""
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        ports = dict(zip(("7687", "6379", "8750"), (str(p.getsockname()[1]) for p in probes), strict=True))
    text = re.sub("|".join(ports), lambda found: ports[found[0]], json.dumps(services))
    text = re.sub(r"0\.0\.0\.0|(?<=//)(neo4j|redis)(?=:)", "127.0.0.1", text)
    return json.loads(text.replace('"/case"', json.dumps(str(folder))).replace("$$", "$"))


def start_neo4j(service, home, monkeypatch):
    """On Upline's jars. Neo4j refuses to start on a setting that it doesn't know."""
    server, settings = LocalNeo4j(home), neo4j_settings(service)
    home.mkdir()
    (home / "password").write_text(service["environment"]["NEO4J_AUTH"].removeprefix("neo4j/"))
    monkeypatch.setattr(server, "free_port", lambda: int(service["ports"][0]["published"]))
    monkeypatch.setattr("upline.servers.neo4j.FIXED_SETTINGS", FIXED_SETTINGS | settings)
    server.start()
    return server


def is_healthy(service, environment):
    kind, *command = service["healthcheck"]["test"]
    checked = subprocess.run(
        command, shell=kind == "CMD-SHELL", env=os.environ | environment, capture_output=True
    )
    return checked.returncode == 0


def test_the_services_run_a_job_by_their_own_commands(services, ring, quick, tmp_path, monkeypatch):
    local = on_this_machine(services, tmp_path / "case")
    programs = Path(sys.executable).parent, program("redis-server", redis.PACKAGE, redis.VERSION).parent
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, programs), os.environ["PATH"]]))
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    monkeypatch.delenv("UPLINE_LEASE_SECONDS")
    variables = {name: service["environment"] | {"HOSTNAME": name} for name, service in local.items()}

    with ExitStack() as running:

        def start(name):
            started = Worker(tmp_path / f"{name}-home", local[name]["command"], variables[name])
            running.callback(started.kill)
            return started

        running.callback(start_neo4j(local["neo4j"], tmp_path / "neo4j", monkeypatch).stop)
        assert is_healthy(local["neo4j"], {})
        assert not is_healthy(local["redis"], variables["redis"])
        start("redis")
        until(lambda: is_healthy(local["redis"], variables["redis"]))
        assert not is_healthy(local["redis"], {}), "Redis answered without its password"
        made = start("case")
        assert made.process.wait() == 0, made.log
        worker, _ = start("worker"), start("workbench")
        until(lambda: "is listening" in worker.log)
        for name in "worker", "workbench":
            until(lambda: is_healthy(local[name], variables[name]))  # noqa: B023

        for name, value in variables["workbench"].items():
            monkeypatch.setenv(name, value)
        case = running.enter_context(Case(tmp_path / "case"))
        assert case.wait(case.submit("load", paths=ring.early))["transfers"] == 1200
        assert case.wait(case.submit("centralities"))["betweenness"][0]["value"] > 0
        address = f"http://127.0.0.1:{local['workbench']['ports'][0]['published']}/"
        with urlopen(
            Request(address, headers={"Authorization": f"Bearer {SECRETS['UPLINE_TOKEN']}"})
        ) as page:
            assert page.status == 200
