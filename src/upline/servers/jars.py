"""Fetches the pinned Neo4j Community and OpenGDS jars into the user's cache, once."""

import hashlib
import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from upline import settings
from upline.errors import ServerError
from upline.progress import stage

PINNED = Path(__file__).with_name("jars.txt")
THREADS = 8
RETRIES = 2


class Jar(NamedTuple):
    address: str
    size: int
    sha256: str

    @property
    def place(self) -> Path:
        folder = "plugins" if self.address.startswith("org/neo4j/gds/") else "lib"
        return home() / folder / self.address.rpartition("/")[2]

    def is_there(self) -> bool:
        # The sum was checked on arrival. Checking 143 MB again would slow every start.
        return self.place.exists() and self.place.stat().st_size == self.size


def home() -> Path:
    return settings.cache_folder() / f"neo4j-{_EDITION}"


def pinned_jars() -> list[Jar]:
    lines = map(str.split, PINNED.read_text().splitlines())
    return [Jar(address, int(size), sha256) for address, size, sha256 in lines]


def fetch_jars() -> Path:
    """The folder that holds `lib` and `plugins`, complete."""
    if not all(jar.is_there() for jar in pinned_jars()):
        home().mkdir(parents=True, exist_ok=True)
        with FileLock(home() / "fetch.lock"):
            _download([jar for jar in pinned_jars() if not jar.is_there()], settings.maven_repository())
    return home()


def _download(jars: list[Jar], repository: str) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    shelf = pooch.create(
        path=home(),
        base_url="",
        registry={jar.place.relative_to(home()).as_posix(): jar.sha256 for jar in jars},
        urls={jar.place.relative_to(home()).as_posix(): f"{repository}/{jar.address}" for jar in jars},
        retry_if_failed=RETRIES,
    )

    def download(jar: Jar) -> int:
        jar.place.parent.mkdir(exist_ok=True)
        try:
            shelf.fetch(jar.place.relative_to(home()).as_posix())
        except (OSError, ValueError) as error:
            corrupt = not isinstance(error, OSError) and "hash" in str(error)
            raise ServerError(
                f"Couldn't fetch {jar.place.name} from {repository}: "
                f"{'it arrived with the wrong checksum' if corrupt else type(error).__name__}. "
                "Check the network and try again, or name another source in UPLINE_MAVEN_MIRROR."
            ) from error
        return jar.size

    total = sum(jar.size for jar in jars)
    with stage("Fetching Neo4j and GDS", total) as advance, ThreadPoolExecutor(THREADS) as threads:
        for size in threads.map(download, jars):
            advance(size)


_EDITION = hashlib.sha256(PINNED.read_text().encode()).hexdigest()[:12]
