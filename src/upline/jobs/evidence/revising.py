"""Changes other than a load: taking files out, people's rulings, and a zone or currency that comes late."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from upline.errors import CaseError, InputError
from upline.graph import labels
from upline.graph.database import Graph, Row
from upline.jobs.evidence.applying import apply, difference, holding
from upline.jobs.evidence.holdings import INTERMEDIARY, MATCH, HeldFile, Holdings
from upline.jobs.evidence.store import Store
from upline.jobs.evidence.tables import open_matches, ruled_matches
from upline.jobs.workspace import Workspace
from upline.loaders.cells.numbers import account_number
from upline.settings import CaseSettings

log = logging.getLogger("upline")
_SEEN = ("source", "target", "amount", "currency", "row", "time", "other_row", "other_time")


def _revise(store: Store, revised: Callable[[Graph, Holdings], Holdings]) -> tuple[Holdings, Holdings]:
    with store.changing(), holding(store) as (graph, before):
        after = revised(graph, before)
        change = difference(store, before, after)
        after = after.accounted(change)
        apply(store, graph, before, after, change)
        for copy in _copies(before) - _copies(after):
            store.copy(copy).unlink(missing_ok=True)
    return before, after


def _copies(holdings: Holdings) -> set[str]:
    return {file.exhibit.copy for file in holdings.files.values()}


def unload(workspace: Workspace, names: Sequence[str | int], author: str) -> tuple[Holdings, list[int]]:
    """Returns the holdings as they were, and the numbers of the files that left."""
    store = Store(workspace)

    def revised(graph: Graph, before: Holdings) -> Holdings:
        leaving = {file.exhibit.number: file for name in names for file in _find(before, name)}
        files = {number: file for number, file in before.files.items() if number not in leaving}
        for part in {file.part for file in leaving.values()}:
            staying = [number for number, file in files.items() if file.part == part]
            if staying:
                rest = store.add_postings(
                    store.postings(graph, part).filter(pl.col("file").is_in(staying)).collect()
                )
                files |= {number: replace(files[number], part=rest) for number in staying}
        parties = before.parties.filter(pl.col("file").is_in(list(files)))
        return replace(before, files=files, parties=parties, unloaded_by=author)

    before, after = _revise(store, revised)
    return before, sorted(before.files.keys() - after.files.keys())


def _find(holdings: Holdings, name: str | int) -> list[HeldFile]:
    """A path that exists is known by its content, wherever it was loaded from."""
    if isinstance(name, int) or (name.isdecimal() and int(name) in holdings.files) or not name:
        return holdings.named(name)
    paths = [Path(name), *Path(name).rglob("*")]
    hashes = {hashlib.sha256(file.read_bytes()).hexdigest() for file in paths if file.is_file()}
    found = [f for f in holdings.files.values() if hashes & {f.exhibit.sha256, f.exhibit.original_sha256}]
    return found or holdings.named(name)


def rule(workspace: Workspace, matches: Sequence[str], same: bool, author: str, reason: str | None) -> None:
    """Say whether the two rows of each doubtful match are one transfer."""

    def revised(graph: Graph, before: Holdings) -> Holdings:
        known = {match["match"]: match for match in open_matches(before) + ruled_matches(before)}
        if unknown := [name for name in matches if name not in known]:
            raise InputError(f"There is no doubtful match {unknown[0]}. List them with `upline matches`.")
        new = [_ruling(MATCH, name, same, author, reason) | _as_seen(known[name]) for name in matches]
        return replace(before, rulings=before.rulings + new)

    _revise(Store(workspace), revised)


def _as_seen(match: Row) -> Row:
    seen = json.dumps({name: match[name] for name in _SEEN}, default=str)
    return {"kind": match["kind"], "rows": match["rows"], "seen": seen}


def _ruling(about: str, subject: str, holds: bool, author: str, reason: str | None) -> Row:
    return {"about": about, "subject": subject, "holds": holds, "author": author, "reason": reason}


def mark_intermediaries(
    workspace: Workspace, numbers: Sequence[str], marked: bool, author: str, reason: str | None
) -> None:
    def revised(graph: Graph, before: Holdings) -> Holdings:
        cleaned = (
            pl.DataFrame({"n": list(numbers)}, {"n": pl.String})
            .select(account_number(pl.col("n")))
            .to_series()
        )
        ids = cleaned.replace(before.context.account_of)
        if absent := set(ids) - set(labels.present(graph, ids)):
            raise InputError(f"The case has no account {min(map(str, absent))}. Check the number.")
        return replace(
            before, rulings=before.rulings + [_ruling(INTERMEDIARY, i, marked, author, reason) for i in ids]
        )

    _revise(Store(workspace), revised)


def read_again(workspace: Workspace, given: CaseSettings) -> None:
    """Place the times and amounts that named no zone or currency in the ones now given."""

    def revised(graph: Graph, before: Holdings) -> Holdings:
        for name in "timezone", "currency":
            old, new = getattr(before.settings, name), getattr(given, name)
            if old and new and old != new:
                raise CaseError(
                    f"The case's files were read with {name} {old}, so it can't become {new}. "
                    "Unload the files first, or start a new case."
                )
            if new and not old:
                log.warning("Rows already in the case that name no %s are now taken to be in %s.", name, new)
        return replace(before, settings=before.settings.updated(given))

    _revise(Store(workspace), revised)
