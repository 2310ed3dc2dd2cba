"""Programs from PATH, or else from conda-forge into the user's cache, once."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from upline import settings
from upline.errors import ServerError
from upline.progress import stage


def program(name: str, package: str, version: str) -> Path:
    if on_path := shutil.which(name):
        return Path(on_path).absolute()
    return fetched(name, package, version) / "prefix/bin" / name


def fetched(name: str, package: str, version: str) -> Path:
    """The package's folder in the cache."""
    home = settings.cache_folder() / f"{package}-{version}"
    if not (home / "complete").exists():
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "fetch.lock"), stage(f"Fetching {package}"):
            if not (home / "complete").exists():
                _fetch(name, f"{package} =={version}", home / "prefix")
                (home / "complete").touch()
    return home


def _fetch(name: str, wanted: str, prefix: Path) -> None:
    import rattler

    channel, cache = settings.conda_channel(), settings.cache_folder() / "conda"

    async def fetch() -> None:
        gateway, machine = rattler.Gateway(cache / "index"), rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], [wanted], gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache / "packages", show_progress=False)

    shutil.rmtree(prefix, ignore_errors=True)
    try:
        # In a thread, since a notebook's own event loop is already running in this one.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, fetch()).result()
    except Exception as error:  # rattler's errors share no base
        raise ServerError(
            f"Couldn't fetch {wanted} from {channel} ({type(error).__name__}). Check the network, "
            f"name another source in UPLINE_CONDA_MIRROR, or put {name} on PATH."
        ) from error
