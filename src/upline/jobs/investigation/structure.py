"""Infers rings and uplines, works out each suspect's figures, and stores them all in the graph."""

from collections import Counter, defaultdict

import polars as pl

from upline.errors import CaseError
from upline.gds_jobs.communities import communities
from upline.graph import schema
from upline.graph.database import Graph, Row
from upline.graph.state import State
from upline.graph.structure import paid_within, store_structure, suspect_accounts
from upline.jobs.investigation.ledger_copy import full_ledger
from upline.jobs.workspace import Workspace
from upline.ledger.arrays import Ledger
from upline.ledger.money import BASE
from upline.progress import stage
from upline.tracing.downlines import Downline, Suspect, chain_above, downlines
from upline.tracing.ties import knows_roles, people, ties
from upline.tracing.uplines import likely_uplines, ring_ties

# Far below Leiden's usual 1, which would make a community of each agent's downline.
RESOLUTION = 0.03
# Where roles can't tell a ring's ties from friendships, rings need more prising apart.
RESOLUTION_WITHOUT_ROLES = 0.1
SMALLEST_RING = 3


def infer_structure(workspace: Workspace, graph: Graph, seen: State) -> None:
    named = suspect_accounts(graph)
    if not named["account"]:
        if seen.run_id is None:
            raise CaseError("The case has no suspects yet. Run `upline analyse`, or label some accounts.")
        return store_structure(graph, seen, [], [])
    schema.require_gds(graph)
    ledger = full_ledger(workspace, graph, seen)
    with stage("Inferring rings and uplines"):
        suspects = _placed(graph, ledger, people(ledger, pl.DataFrame(named)))
        upline = dict(suspects.select("main_account", "upline").drop_nulls().rows())
        level = [len(list(chain_above(upline, person))) for person in suspects["main_account"]]
        suspects = suspects.with_columns(level=pl.Series(level), name=pl.col("name").replace("", None))
        suspects = suspects.sort("ring", "level", "rank", "account", nulls_last=True)
        stored = (
            "account",
            "name",
            "role",
            "ring",
            "level",
            "upline",
            "confidence",
            "transfers",
            "main_account",
        )
        store_structure(graph, seen, suspects.select(stored).to_dicts(), _charges(graph, suspects, upline))


def _placed(graph: Graph, ledger: Ledger, suspects: pl.DataFrame) -> pl.DataFrame:
    """Adds ring, upline, its confidence and transfers, and main_account."""
    known, between = knows_roles(suspects["role"]), ties(ledger, suspects)
    links = likely_uplines(between, known)
    binding = ring_ties(between, links, known).with_columns(pl.col("value").sqrt())
    community = communities(graph, binding.rows(), RESOLUTION if known else RESOLUTION_WITHOUT_ROLES)
    sizes = Counter(community[person] for person in suspects["person"] if person in community)
    number = {
        found: n for n, (found, size) in enumerate(sizes.most_common(), start=1) if size >= SMALLEST_RING
    }
    placed, ids = suspects.join(links, left_on="person", right_on="below", how="left"), ledger.accounts.ids
    return placed.with_columns(
        ring=pl.Series(
            [number.get(community.get(person, -1)) for person in placed["person"]], dtype=pl.Int64
        ),
        upline=ids.gather(placed["above"]),
        main_account=ids.gather(placed["person"]),
    )


def _charges(graph: Graph, suspects: pl.DataFrame, upline: dict[str, str]) -> list[Row]:
    """A row for each person and currency, with money in billionths."""
    rows = suspects.select("account", "main_account", "holder", "identified").rows()
    known = {account: Suspect(*facts) for account, *facts in rows}
    trees, cards = defaultdict(list), defaultdict(list)
    for account, suspect in known.items():
        trees[[suspect.person, *chain_above(upline, suspect.person)][-1]].append(account)
        cards[suspect.person].append(account)
    paid = (
        (payer, payee, currency, sum(digit * BASE**place for place, digit in enumerate(exact)))
        for payer, payee, currency, exact in paid_within(graph, list(trees.values()))
    )
    below = downlines(known, upline, paid)
    persons = suspects.filter(pl.col("account") == pl.col("main_account")).select(
        "account", "name", "role", "ring"
    )
    charges = [
        person | figures | {"accounts": cards[person["account"]]}
        for person in persons.to_dicts()
        for figures in _figures(below[person["account"]])
    ]
    return sorted(charges, key=lambda row: -row["below"])


def _figures(downline: Downline) -> list[Row]:
    mixed = "accounts" if downline.unidentified == downline.accounts else "people and accounts"
    counted = None if not downline.accounts else mixed if downline.unidentified else "people"
    size = {"below": len(downline.holders), "counted": counted, "levels_below": downline.levels}
    return [
        size
        | {
            "taken_in": downline.taken_in[name],
            "paid_back": downline.paid_back[name],
            "currency": name or None,
        }
        for name in sorted({*downline.taken_in, *downline.paid_back}) or [""]
    ]
