"""A readable part of the network: some accounts by name, and the others as one group for each role."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import MAX_PREC, Decimal, localcontext

from upline.graph.database import Graph, Row
from upline.graph.views import accounts, flows
from upline.graph.views.flows import Period


@dataclass(frozen=True)
class Party:
    """One account, or several of one role, which may be the smaller counterparties `of` an account."""

    account: str | None = None
    role: str | None = None
    of: str | None = None


@dataclass(frozen=True)
class Link:
    source: Party
    target: Party
    amount: Decimal
    transfers: int


@dataclass(frozen=True)
class Scene:
    currency: str
    links: list[Link]
    profiles: dict[Party, Row] = field(default_factory=dict)  # of the single accounts
    sizes: dict[Party, int] = field(default_factory=dict)  # of the groups

    @property
    def parties(self) -> list[Party]:
        return [*self.profiles, *self.sizes]


def neighbourhood(
    graph: Graph,
    opened: Sequence[str],
    shown: Sequence[str],
    hidden: Sequence[str],
    currency: str,
    period: Period,
    each: int,
) -> Scene:
    """The `opened` accounts with `each` of their largest counterparties, and the `shown` ones."""
    placed = [account for account in dict.fromkeys([*opened, *shown]) if account not in hidden]
    centres = [account for account in placed if account in opened]
    rows = flows.around(graph, centres, period)
    rows += flows.among(graph, [account for account in placed if account not in centres], period)
    rows = [r for r in rows if r["currency"] == currency and not {r["source"], r["target"]} & set(hidden)]
    named = {*placed, *(other for centre in centres for other in _largest(rows, centre, each))}
    members = defaultdict(set)

    def party(row: Row, end: str, other_end: str) -> Party:
        if row[end] in named:
            return Party(row[end], row[f"{end}_role"])
        members[group := Party(role=row[f"{end}_role"], of=row[other_end])].add(row[end])
        return group

    ends = [(party(row, "source", "target"), party(row, "target", "source")) for row in rows]
    # A group of one would hide a name and save no room.
    alone = {group: Party(min(ids), group.role) for group, ids in members.items() if len(ids) == 1}
    links = _summed((alone.get(s, s), alone.get(t, t), row) for (s, t), row in zip(ends, rows, strict=True))
    named |= {min(members[group]) for group in alone}
    sizes = {group: len(members[group]) for group in sorted(members.keys() - alone.keys(), key=repr)}
    return Scene(currency, links, _profiles(graph, named), sizes)


def ring(
    graph: Graph, roles: dict[str, int], currency: str, each: int, sums: Callable[[list[str]], list[Row]]
) -> Scene:
    """Of these roles, each with its number of accounts, the busiest accounts and then the rest.

    `sums` gives the money between roles, with the accounts that it is given kept apart.
    """
    # A group of one would hide a name and save no room.
    found = flows.busiest_by_role(graph, currency, each + 1)
    busiest = {role: found.get(role, [])[: each + (size == each + 1)] for role, size in roles.items()}
    named = [account for ids in busiest.values() for account in ids]
    links = _summed(
        (Party(row["source"], row["source_role"]), Party(row["target"], row["target_role"]), row)
        for row in sums(named)
        if row["currency"] == currency and row["source_role"] in roles and row["target_role"] in roles
    )
    rest = {Party(role=role): size - len(busiest[role]) for role, size in roles.items()}
    return Scene(currency, links, _profiles(graph, named), {group: n for group, n in rest.items() if n})


def _largest(rows: list[Row], centre: str, count: int) -> list[str]:
    turnover: Counter[str] = Counter()
    for row in rows:
        if centre in (row["source"], row["target"]) and row["source"] != row["target"]:
            turnover[row["target"] if row["source"] == centre else row["source"]] += row["amount"]
    return sorted(turnover, key=lambda other: (-turnover[other], other))[:count]


def _summed(flowing: Iterable[tuple[Party, Party, Row]]) -> list[Link]:
    pairs = defaultdict(list)
    for source, target, row in flowing:
        if source != target:
            pairs[source, target].append(row)
    with localcontext(prec=MAX_PREC):
        links = [
            Link(*ends, Decimal(sum(row["amount"] for row in rows)), sum(row["transfers"] for row in rows))
            for ends, rows in pairs.items()
        ]
    return sorted(links, key=lambda link: (-link.amount, repr(link)))


def _profiles(graph: Graph, ids: Iterable[str]) -> dict[Party, Row]:
    return {Party(row["account"], row["role"]): row for row in accounts.profiles(graph, sorted(ids))}
