"""Installs Upline into a clean environment outside the checkout, and runs the demo, workbench and a worker.

python tools/check_release.py wheel      from a wheel built here
python tools/check_release.py git        from this repository's last commit
python tools/check_release.py offline    from a wheel and a bundle, with loopback only (Linux, as root)
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UV = sys.executable, "-m", "uv", "-q"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(source, folder):
    if source == "git":
        package = f"git+{ROOT.as_uri()}"
    else:
        run(*UV, "build", "--wheel", "--out-dir", folder, ROOT)
        [package] = folder.glob("*.whl")
    run(*UV, "venv", "--python", sys.executable, folder / "environment")
    run(*UV, "pip", "install", "--python", folder / "environment", package)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def first_page(upline):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex(16)
    serve = upline, "serve", "demo-case", "--no-browser", "--port", str(port)
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    with running(*serve, env=os.environ | {"UPLINE_TOKEN": token}, stdout=subprocess.DEVNULL):
        for _ in range(120):
            with suppress(OSError):
                return browser.open(f"http://127.0.0.1:{port}/?token={token}").read().decode()
            time.sleep(1)
    raise SystemExit("The workbench never answered.")


def use(upline):
    try:
        print(run(upline, "demo"))
        assert "Upline" in first_page(upline)
        with running(upline, "worker", "demo-case"):
            time.sleep(10)
            job = run(upline, "analyse", "demo-case", "--seed", "1", "--queue").strip()
            run(upline, "jobs", "demo-case", "--wait", job)
        [done] = json.loads(run(upline, "jobs", "demo-case", "--format", "json"))
        assert done["state"] == "succeeded", done
    finally:
        subprocess.run([upline, "stop", "demo-case"])


def check(source, folder):
    upline = folder / "environment/bin/upline"
    install(source, folder)
    os.chdir(folder)
    if source != "offline":
        return use(upline)
    run(upline, "bundle", "made")
    Path("made").rename("carried")
    bare = {"PATH": os.environ["PATH"], "HOME": str(folder / "home"), "UPLINE_CACHE": str(folder / "carried")}
    inside = (
        'ip link set lo up && exec "$@"',
        "-",
        sys.executable,
        ROOT / "tools/check_release.py",
        "use",
        upline,
    )
    print(run("unshare", "--net", "sh", "-c", *inside, env=bare))


if __name__ == "__main__":
    if sys.argv[1] == "use":
        use(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as name:
            check(sys.argv[1], Path(name))
        print(f"The {sys.argv[1]} release works.")
