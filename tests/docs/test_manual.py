import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
import typer

from upline import Case
from upline.cli.main import app

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_command_is_in_the_manual():
    assert set(re.findall(r"`upline ([a-z-]+)", page("commands.md"))) == set(
        typer.main.get_command(app).commands
    )


def test_every_method_is_in_the_manual():
    listed = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*", page("python.md"), re.MULTILINE))))
    assert listed == {name for name in dir(Case) if not name.startswith("_")}


@pytest.mark.parametrize(
    "source", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(source):
    targets = re.findall(r"\]\((?!http)([^)#]+)", source.read_text(encoding="utf-8"))
    assert [target for target in targets if not (source.parent / target).exists()] == []


def test_the_walk_through_a_case_runs(tmp_path, environment):
    script = "".join(re.findall(r"```sh\n(.*?)```", page("walkthrough.md"), re.DOTALL))
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"trap 'upline stop case' EXIT\n{script}"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "gained 12,000 transfers" in done.stderr
    assert {file.suffix for file in tmp_path.rglob("*report*")} >= {".html", ".xlsx"}
