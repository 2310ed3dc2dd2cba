"""Gathers everything that Upline would fetch, for a machine with no network."""

import shutil
import sys
from pathlib import Path

from upline import settings
from upline.servers import conda, redis
from upline.servers.jars import fetch_jars


def write_bundle(folder: Path) -> None:
    """`folder` then serves as UPLINE_CACHE on a machine with the same system and processor."""
    parts = [fetch_jars() / "lib", fetch_jars() / "plugins"]
    if sys.platform != "win32":  # Redis isn't built for it
        parts.append(conda.fetched("redis-server", redis.PACKAGE, redis.VERSION))
    for part in parts:
        # Links become files, which survive any memory stick.
        copy = folder / part.relative_to(settings.cache_folder())
        shutil.copytree(part, copy, dirs_exist_ok=True)
