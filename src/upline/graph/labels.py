"""What people assert about roles. A label is retired by a later one, and never erased."""

from datetime import UTC, datetime

import polars as pl

from upline.graph.database import Graph, Transaction

_COLUMNS = {"account": pl.String, "role": pl.String, "fold": pl.Int64, "revision": pl.Int64, "rank": pl.Int64}


def current_labels(graph: Graph) -> pl.DataFrame:
    """Columns account, role and fold, with each account's main role first. Some accounts may be absent."""
    return _in_force(stored_labels(graph)).select("account", "role", "fold")


def stored_labels(graph: Graph) -> pl.DataFrame:
    """Every label not retired. `number` is what it was given under, and `account` what that stands for."""
    found = graph.read(
        """MATCH (l:Label) WHERE l.retired IS NULL
        RETURN collect(l.account) AS account, collect(l.role) AS role,
        collect(coalesce(l.fold, -1)) AS fold, collect(l.revision) AS revision, collect(l.rank) AS rank"""
    )[0]
    return by_account(graph, pl.DataFrame(found, schema=_COLUMNS))


def by_account(graph: Graph, labels: pl.DataFrame) -> pl.DataFrame:
    """Moves `account` to `number`, and puts in its place the account that a card belongs to."""
    rows = graph.read(
        """MATCH (a:Account) WHERE a.aliases IS NOT NULL UNWIND a.aliases AS alias
        WITH alias, collect(a.id) AS ids WHERE size(ids) = 1 AND NOT EXISTS { (:Account {id: alias}) }
        RETURN alias, ids[0] AS id"""
    )
    owners = {row["alias"]: row["id"] for row in rows}
    return labels.with_columns(pl.col("account").replace(owners), number=pl.col("account"))


def present(graph: Graph, accounts: pl.Series) -> list[str]:
    query = "MATCH (a:Account) WHERE a.id IN $ids RETURN collect(a.id) AS ids"
    return graph.read(query, ids=accounts.unique().to_list())[0]["ids"]


def record(
    tx: Transaction, labels: pl.DataFrame, retired: pl.DataFrame, author: str, reason: str | None
) -> None:
    """Retire those stored labels and add these, which replace all that their accounts had."""
    if len(retired):
        tx.run(
            """MATCH (l:Label) WHERE l.retired IS NULL AND l.account IN $numbers
            SET l.retired = datetime(), l.retired_by = $author""",
            numbers=retired["number"].unique().to_list(),
            author=author,
        )
    tx.run(
        """MATCH (c:UplineCase) SET c.label_revision = c.label_revision + 1
        WITH c.label_revision AS revision, datetime() AS now UNWIND range(0, size($number) - 1) AS i
        CREATE (:Label {account: $number[i], role: $role[i], fold: $fold[i], rank: i,
                        revision: revision, author: $author, at: now, reason: $reason})""",
        **labels.select("number", "role", "fold").to_dict(as_series=False),
        author=author,
        reason=reason,
    )
    _show_on_accounts(tx, labels, cleared=retired["account"].unique().to_list())


def as_nodes(labels: pl.DataFrame, author: str) -> pl.DataFrame:
    """What `record` would store for a case's first labels."""
    return labels.select(
        "account",
        "role",
        "fold",
        rank=pl.int_range(pl.len()),
        revision=1,
        author=pl.lit(author),
        at=pl.lit(datetime.now(UTC)),
    )


def with_known_roles(accounts: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    known = _roles_by_account(labels).select(
        id="account", known_role=pl.col("roles").list.first(), known_roles="roles"
    )
    return accounts.join(known, on="id", how="left", maintain_order="left")


def remove_all(tx: Transaction) -> None:
    tx.run("MATCH (l:Label) DELETE l")


def mark_known_roles(graph: Graph) -> None:
    """Give waiting labels to the accounts that a load brought."""
    labels = current_labels(graph)
    if len(labels):
        marked = graph.read("MATCH (a:Account) WHERE a.known_role IS NOT NULL RETURN a.id, a.known_roles")
        had = {row["a.id"]: row["a.known_roles"] for row in marked}
        has = dict(_roles_by_account(labels).iter_rows())
        changed = [account for account in had.keys() | has.keys() if had.get(account) != has.get(account)]
        graph.at_once(
            lambda tx: _show_on_accounts(tx, labels.filter(pl.col("account").is_in(changed)), changed)
        )


def history(graph: Graph, account: str | None) -> list[dict[str, object]]:
    return graph.read(
        """OPTIONAL MATCH (a:Account {id: $account}) WITH [$account] + coalesce(a.aliases, []) AS numbers
        MATCH (l:Label) WHERE $account IS NULL OR l.account IN numbers
        WITH l ORDER BY l.revision DESC, l.rank
        RETURN l.account AS account, l.role AS role, l.author AS author, toString(l.at) AS at,
               l.reason AS reason, toString(l.retired) AS retired""",
        account=account,
    )


def _in_force(labels: pl.DataFrame) -> pl.DataFrame:
    # A card and its account may have been labelled apart before they were known to be one.
    latest = labels.filter(pl.col("revision") == pl.col("revision").max().over("account"))
    return latest.sort("account", "rank").unique(["account", "role"], keep="first", maintain_order=True)


def _roles_by_account(labels: pl.DataFrame) -> pl.DataFrame:
    return labels.group_by("account").agg(roles=pl.col("role").unique(maintain_order=True))


def _show_on_accounts(tx: Transaction, labels: pl.DataFrame, cleared: list[str]) -> None:
    known = dict.fromkeys(cleared) | dict(_roles_by_account(labels).iter_rows())
    tx.run(
        """UNWIND $known AS pair MATCH (a:Account {id: pair[0]})
        SET a.known_role = pair[1][0], a.known_roles = pair[1]""",
        known=[list(pair) for pair in known.items()],
    )
