"""Records who people say is who."""

import logging

import polars as pl

from upline.errors import InputError
from upline.graph import labels as stored
from upline.graph.database import Graph
from upline.jobs.settled import changing_evidence
from upline.jobs.workspace import Workspace

log = logging.getLogger("upline")


def label(
    workspace: Workspace, labels: pl.DataFrame, author: str, reason: str | None = None, replace: bool = False
) -> pl.DataFrame:
    """An account's new labels retire its old ones. Returns, for each role, how many accounts got it."""
    with changing_evidence(workspace) as graph:
        earlier = stored.stored_labels(graph)
        given = _spelled_as_before(
            stored.by_account(graph, labels), [] if replace else earlier["role"].unique()
        )
        given = given.with_columns(present=pl.col("account").is_in(stored.present(graph, given["account"])))
        _check_accounts(graph, given)
        # A reason makes it a new finding even where the role stays.
        repeated = [] if reason else _unchanged_accounts(given, earlier)
        added = given.filter(~pl.col("account").is_in(repeated))
        retired = earlier.filter(~pl.col("account").is_in(repeated))
        if not replace:
            retired = retired.join(added, on="account", how="semi")
        if len(added) or len(retired):
            graph.at_once(lambda tx: stored.record(tx, added, retired, author, reason))
    counts = given.group_by("role").agg(accounts=pl.col("present").sum(), waiting=(~pl.col("present")).sum())
    return counts.sort("role")


def refuse_strangers(workspace: Workspace, labels: pl.DataFrame, arriving: pl.DataFrame) -> None:
    """Raise before a load if no label would match an account after it."""
    cards = arriving.get_column("aliases", default=pl.Series([[]], dtype=pl.List(pl.String))).explode()
    numbers = pl.concat([arriving["id"].cast(pl.String), cards.drop_nulls()])
    if arriving.is_empty() or labels["account"].is_in(numbers.implode()).any():
        return
    if workspace.is_new or not stored.present(
        workspace.graph, stored.by_account(workspace.graph, labels)["account"]
    ):
        raise _no_match(labels["account"][0], numbers[0])


def _spelled_as_before(given: pl.DataFrame, roles: pl.Series | list[str]) -> pl.DataFrame:
    spelling = {role.lower(): role for role in roles}
    role = pl.col("role").str.to_lowercase().replace_strict(spelling, default=pl.col("role"))
    return given.with_columns(role=role).unique(["account", "role"], keep="first", maintain_order=True)


def _unchanged_accounts(given: pl.DataFrame, earlier: pl.DataFrame) -> list[str]:
    def findings(labels: pl.DataFrame) -> pl.DataFrame:
        return labels.group_by("account").agg("role", pl.col("fold").fill_null(-1).first())

    same = findings(given).join(findings(earlier.sort("rank")), on=["account", "role", "fold"], how="semi")
    return same["account"].to_list()


def _check_accounts(graph: Graph, given: pl.DataFrame) -> None:
    absent = given.filter(~pl.col("present"))["account"].unique(maintain_order=True)
    if not given["present"].any() and (some := graph.read("MATCH (a:Account) RETURN a.id AS id LIMIT 1")):
        raise _no_match(absent[0], some[0]["id"])
    if len(absent):
        log.warning(
            "%d labelled account(s) are not in the case, such as %r. Their labels wait for them.",
            len(absent),
            absent[0],
        )


def _no_match(labelled: str, held: str) -> InputError:
    return InputError(
        f"No label matches an account of this case. The labels name accounts like {labelled!r}, and the "
        f"transfers have accounts like {held!r}. Check the labels' account column, or load their transfers."
    )
