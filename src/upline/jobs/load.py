"""Reads files into a case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import polars as pl

from upline.errors import InputError
from upline.gds_jobs import net_flow
from upline.graph import files, leases
from upline.jobs.evidence.applying import apply, difference, finish, holding, undone_on_failure
from upline.jobs.evidence.holdings import HeldFile, Holdings
from upline.jobs.evidence.report import LoadReport, report_of
from upline.jobs.evidence.store import Store
from upline.jobs.first_load import WORTH_IMPORTING, alone_in_empty_case, importing
from upline.jobs.rollback import IMPORTED
from upline.jobs.room import require_room_for_files, require_room_for_rows
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.loaders.frames import stacked
from upline.loaders.layouts import Reading
from upline.loaders.matching.changes import Change, Side
from upline.loaders.reading import Reader
from upline.loaders.sources import Given
from upline.progress import stage
from upline.settings import CaseSettings


class Listener:
    """Follows a load."""

    def planned(self, arriving: Side) -> None:
        """Nothing is written yet, and raising stops the load."""

    def importing(self, whole: Side, settings: CaseSettings, report: LoadReport) -> pl.DataFrame | None:
        """These are to be all that the case holds. Returns any labels of theirs to import with them."""
        return None


@dataclass
class _Plan:
    before: Holdings
    after: Holdings
    report: LoadReport
    change: Change | None = None


def load(
    workspace: Workspace,
    given: Sequence[Given],
    author: str,
    options: Reading | None = None,
    listener: Listener | None = None,
) -> LoadReport:
    """Load every file that can be read. The report names those that were refused."""
    store, listener = Store(workspace), listener or Listener()
    planner = _Planner(store, given, options or Reading(), author, listener)
    with store.changing():
        # An empty case is planned for without the lease, since the importer may replace its database.
        plan = planner.plan(_peek(workspace)) if workspace.is_new or not files.held(workspace.graph) else None
        if plan and (not plan.change or _imported(store, plan, author, listener)):
            return plan.report
        with holding(store) as (graph, before):
            if not plan or _basis(plan.before) != _basis(before):
                plan = planner.plan(before)
            if plan.change:
                apply(store, graph, before, plan.after, plan.change)
            return plan.report


def rehearse(
    workspace: Workspace, given: Sequence[Given], options: Reading, settings: CaseSettings
) -> LoadReport:
    """What `load` would report, once the case had these settings."""
    store = Store(workspace)
    with store.changing():
        before = _peek(workspace)
        planner = _Planner(store, given, options, "", Listener(), dry_run=True)
        return planner.plan(replace(before, settings=before.settings.updated(settings))).report


def _peek(workspace: Workspace) -> Holdings:
    if workspace.is_new:
        return Holdings(workspace.settings)
    return reading(workspace, lambda graph, now: Holdings.read(graph, now.settings))


def _basis(holdings: Holdings) -> tuple:
    return holdings.settings, holdings.last_number, holdings.files.keys(), holdings.rulings


@dataclass(frozen=True)
class _Planner:
    store: Store
    given: Sequence[Given]
    options: Reading
    author: str
    listener: Listener
    dry_run: bool = False

    def plan(self, before: Holdings) -> _Plan:
        require_room_for_files(self.given)
        known = {file.exhibit.key for file in before.files.values()}
        keep = None if self.dry_run else self.store.receive
        reader = Reader(self.options, self.store.layouts, known, before.last_number + 1, keep)
        after, fresh = self._read(reader, before)
        if not fresh:
            return _Plan(before, before, report_of(reader, before, before, None, {}))
        _refuse_mixed_zones(after)
        change = difference(self.store, before, after, fresh)
        after = after.accounted(change)
        self.listener.planned(change.after)
        if not self.dry_run:
            self.store.keep_copies({after.files[number].exhibit.copy for number in reader.headers})
        return _Plan(before, after, report_of(reader, before, after, change, fresh), change)

    def _read(self, reader: Reader, before: Holdings) -> tuple[Holdings, dict[str, pl.DataFrame]]:
        held, parties, fresh = dict(before.files), [before.parties], dict[str, pl.DataFrame]()
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with stage("Reading files") as advance:
            for batch in reader.batches(self.given):
                part = str(len(fresh)) if self.dry_run else self.store.add_postings(batch.postings)
                fresh[part] = batch.postings
                require_room_for_rows(sum(map(len, fresh.values())))
                held |= {e.number: HeldFile(e, part, self.author, now) for e in batch.exhibits}
                parties.append(batch.parties)
                advance(len(batch.exhibits))
        return replace(
            before, files=held, last_number=reader.next_number - 1, parties=stacked(parties)
        ), fresh


def _refuse_mixed_zones(holdings: Holdings) -> None:
    exhibits = [file.exhibit for file in holdings.files.values()]
    zoned, unzoned = [e.name for e in exhibits if e.has_zoned], [e.name for e in exhibits if e.has_unzoned]
    if zoned and unzoned and not holdings.settings.timezone:
        raise InputError(
            f"{zoned[0]} has times with a zone, and {unzoned[0]} has times without one. Say which zone "
            "those are in, for example with --timezone Asia/Shanghai. Nothing was loaded."
        )


def _imported(store: Store, plan: _Plan, author: str, listener: Listener) -> bool:
    """Whether the load was large, and could go through the offline importer."""
    assert plan.change
    workspace, settings = store.workspace, plan.before.settings
    if len(plan.change.after.transfers) < WORTH_IMPORTING:
        return False
    with alone_in_empty_case(workspace) as alone:
        if not alone or workspace.settings != settings:
            return False
        labels = listener.importing(plan.change.after, settings, plan.report)
        with importing(workspace, settings) as first:
            first.prepare(plan.change.after, labels, author)
            idle, plan.change = plan.change.after.idle_accounts(), None
            first.run()
        with leases.hold(workspace.graph, "evidence") as graph, undone_on_failure(graph, IMPORTED):
            net_flow.net_all(graph)
            finish(store, graph, plan.before, plan.after, idle)
    return True
