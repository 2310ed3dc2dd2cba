"""Reads files into a case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import polars as pl

from upline.errors import InputError
from upline.gds_jobs import net_flow
from upline.graph import leases
from upline.jobs.evidence.applying import apply, difference, finish, holding, undone_on_failure
from upline.jobs.evidence.holdings import HeldFile, Holdings
from upline.jobs.evidence.report import LoadReport, report_of
from upline.jobs.evidence.store import Store
from upline.jobs.first_load import WORTH_IMPORTING, alone_in_empty_case, import_ledger
from upline.jobs.rollback import FIRST_LOAD
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.loaders.frames import stacked, without_empty
from upline.loaders.layouts import Reading
from upline.loaders.matching.changes import Change
from upline.loaders.reading import Reader
from upline.loaders.sources import Given
from upline.progress import stage

# Called with the accounts that a load touches, before anything is written. It may raise to stop the load.
Check = Callable[[pl.DataFrame], None]


@dataclass
class _Plan:
    before: Holdings
    after: Holdings
    report: LoadReport
    change: Change | None = field(default=None, repr=False)


def load(
    workspace: Workspace,
    given: Sequence[Given],
    author: str,
    options: Reading | None = None,
    dry_run: bool = False,
    check: Check | None = None,
) -> LoadReport:
    """Load every file that can be read. The report names those that were refused."""
    store = Store(workspace)

    def plan(before: Holdings) -> _Plan:
        return _plan(store, before, given, options or Reading(), author, dry_run, check)

    with store.changing():
        # An empty case is read for without the lease, since the importer may replace its database.
        first = plan(held) if not (held := _peek(workspace)).files or dry_run else None
        if first and (dry_run or not first.change or _imported(store, first)):
            return first.report
        with holding(store) as (graph, before):
            still_holds = first and not before.files and _basis(before) == _basis(first.before)
            ready = first if first and still_holds else plan(before)
            if ready.change:
                apply(store, graph, before, ready.after, ready.change)
            return ready.report


def _peek(workspace: Workspace) -> Holdings:
    if workspace.is_new:
        return Holdings(workspace.settings)
    return reading(workspace, lambda graph, now: Holdings.read(graph, now.settings))


def _basis(holdings: Holdings) -> tuple:
    return holdings.settings, holdings.last_number, holdings.rulings


def _plan(
    store: Store,
    before: Holdings,
    given: Sequence[Given],
    options: Reading,
    author: str,
    dry_run: bool,
    check: Check | None,
) -> _Plan:
    known = {file.exhibit.key for file in before.files.values()}
    reader = Reader(options, store.layouts, known, before.last_number + 1, None if dry_run else store.receive)
    after, fresh = _read(store, reader, given, before, author, dry_run)
    if not fresh:
        return _Plan(before, before, report_of(reader, before, before, None, {}))
    _refuse_mixed_zones(after)
    change = difference(store, before, after, fresh)
    after = after.accounted(change)
    if check:
        check(change.after.accounts)
    if not dry_run:
        store.keep_copies(
            {after.files[number].exhibit.copy for number in after.files.keys() - before.files.keys()}
        )
    return _Plan(before, after, report_of(reader, before, after, change, fresh), change)


def _read(
    store: Store, reader: Reader, given: Sequence[Given], before: Holdings, author: str, dry_run: bool
) -> tuple[Holdings, dict[str, pl.DataFrame]]:
    files, parties, fresh = dict(before.files), [before.parties], dict[str, pl.DataFrame]()
    now = datetime.now(UTC).isoformat(timespec="seconds")
    with stage("Reading files") as advance:
        for batch in reader.batches(given):
            part = str(len(fresh)) if dry_run else store.add_postings(batch.postings)
            fresh[part] = batch.postings
            files |= {exhibit.number: HeldFile(exhibit, part, author, now) for exhibit in batch.exhibits}
            parties.append(batch.parties)
            advance(len(batch.exhibits))
    return replace(before, files=files, last_number=reader.next_number - 1, parties=stacked(parties)), fresh


def _refuse_mixed_zones(holdings: Holdings) -> None:
    exhibits = [file.exhibit for file in holdings.files.values()]
    zoned, unzoned = [e.name for e in exhibits if e.has_zoned], [e.name for e in exhibits if e.has_unzoned]
    if zoned and unzoned and not holdings.settings.timezone:
        raise InputError(
            f"{zoned[0]} has times with a zone, and {unzoned[0]} has times without one. Say which zone "
            "those are in, for example with --timezone Asia/Shanghai. Nothing was loaded."
        )


def _imported(store: Store, plan: _Plan) -> bool:
    """Whether the load was large, and could go through the offline importer."""
    assert plan.change
    workspace, accounts, transfers = store.workspace, plan.change.after.accounts, plan.change.after.transfers
    if len(transfers) < WORTH_IMPORTING:
        return False
    with alone_in_empty_case(workspace) as alone:
        if not alone or workspace.settings != plan.before.settings:
            return False
        import_ledger(workspace, plan.before.settings, without_empty(accounts), transfers, FIRST_LOAD)
        del transfers
        plan.change = None
        with leases.hold(workspace.graph, "evidence") as graph, undone_on_failure(store, graph, FIRST_LOAD):
            net_flow.derive_all(graph)
            finish(store, graph, plan.before, plan.after, accounts)
    return True
