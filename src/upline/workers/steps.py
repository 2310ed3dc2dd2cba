"""What a worker does with a step once it holds the claim, and how each kind of failure ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from upline.errors import InputError, ServerError, UplineError
from upline.graph import blobs, job_records
from upline.graph.job_claims import Claim
from upline.jobs.pieces import Call, spread_by
from upline.workers import catalogue, messages, site
from upline.workers.attending import ClaimedWorkspace, attended
from upline.workers.site import log
from upline.workers.spreading import PiecesWanted, carry_out, gather


def run_job(
    claim: Claim, task: str, arguments: dict[str, Any], fan_out: Callable[[list[Call]], None]
) -> None:
    workspace = site.workspace()
    log.info("Job %s: working on %s", claim.job, task)
    with _ending_on_failure(claim):
        try:
            request = catalogue.checked(task, arguments)
            with attended(workspace, claim), spread_by(partial(gather, claim.job)):
                result = request.run(ClaimedWorkspace(workspace, claim))
        except PiecesWanted as wanted:
            progress = 1 - len(wanted.missing) / wanted.total
            shown = {"stage": wanted.title, "pieces": wanted.total, "progress": progress}
            if workspace.graph.at_once(lambda tx: claim.release(tx, shown)):
                fan_out(wanted.missing)
        except catalogue.NotHereError as error:
            _pass_on(claim, error)
        else:
            plain = to_jsonable_python(result, fallback=_plain, inf_nan_mode="null")
            workspace.graph.at_once(lambda tx: claim.succeed(tx, plain))


def run_piece(claim: Claim, order: Call) -> None:
    workspace = site.workspace()
    log.info("Job %s: working on a piece", claim.job)
    with _ending_on_failure(claim):
        content = None
        if blobs.get(workspace.graph, job_records.blob_name(claim.job, claim.key)) is None:
            with attended(workspace, claim):
                content = carry_out(workspace, order)
        workspace.graph.at_once(
            lambda tx: claim.release(tx) if content is None else claim.hand_in(tx, content)
        )


@contextmanager
def _ending_on_failure(claim: Claim) -> Iterator[None]:
    """Trouble with a server is worth another attempt. Anything else would only happen again."""
    try:
        yield
    except Exception as error:
        cause = str(error)
        if not isinstance(error, UplineError | OSError):
            log.exception("Job %s failed", claim.job)
            cause = f"{type(error).__name__}: {error}. The worker's log has the traceback."
        ending = claim.abandon if isinstance(error, ServerError) else claim.fail
        site.workspace().graph.at_once(lambda tx: ending(tx, cause))


def _pass_on(claim: Claim, error: InputError) -> None:
    """To a worker that has a case folder and hasn't tried yet."""
    graph = site.workspace().graph
    job = job_records.undelivered(graph, claim.job)[0]["job"]
    tried = [*job.get("tried", []), job["worker"]]
    others = [w["name"] for w in site.broker().workers() if w["folder"] and w["name"] not in tried]
    if not others:
        raise error
    if graph.at_once(lambda tx: claim.release(tx, {"tried": tried})):
        messages.send(site.broker(), job["message"], others[0])


def _plain(value: Any) -> Any:
    """Frames become lists of objects, as with `--format json`."""
    if hasattr(value, "to_dicts"):
        return value.to_dicts()
    if hasattr(value, "to_dict"):
        return value.astype(object).where(value.notna(), None).to_dict("records")
    return value.tolist() if hasattr(value, "tolist") else str(value)
