"""Writes and deletes accounts and transfers over Bolt, in batches.

Every column becomes a property, and a null leaves it off. `accounts` needs id and kind. `transfers`
needs source, target, amount (`Decimal(38, 9)`), currency and timestamp.
"""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from upline.graph.database import Graph, Transaction
from upline.ledger.money import to_places
from upline.progress import stage

BATCH = 20_000
_EACH_EDGE = "UNWIND range(0, size($edge) - 1) AS i MATCH ()-[t]->() WHERE id(t) = $edge[i]"
_FROM = {"source": "(a)-[t:TRANSFER]->()", "target": "(a)<-[t:TRANSFER]-()"}
_FOUND = {"key": pl.Int64, "edge": pl.Int64}


def write_accounts(graph: Graph, accounts: pl.DataFrame) -> None:
    """Create these accounts, or bring these properties of theirs up to date."""
    for batch in accounts.iter_slices(BATCH):
        graph.write("UNWIND $rows AS row MERGE (a:Account {id: row.id}) SET a += row", rows=batch.to_dicts())


def add_transfers(graph: Graph, transfers: pl.DataFrame) -> None:
    """Create one edge per row, between accounts that are there already."""
    if transfers.is_empty():
        return
    by_pair = transfers.sort("source", "target", maintain_order=True)
    with stage("Writing transfers", len(transfers)) as advance:
        for batch in by_pair.iter_slices(BATCH):
            _add_batch(graph, edge_properties(batch))
            advance(len(batch))


def edge_properties(transfers: pl.DataFrame) -> pl.DataFrame:
    """The columns as they are stored, in the order that packs them into the fewest records."""
    largest = transfers["amount"].max() or 0
    places = to_places(pl.col("amount"))[: 2 if largest < 10**9 else None]  # type: ignore[operator]
    exact = pl.concat_arr(places).arr.to_list()
    if len(places) > 2:  # each amount gets the same list, whatever it is loaded with
        exact = pl.when(pl.col("amount") < 10**9).then(exact.list.head(2)).otherwise(exact)
    first = "source", "target", "timestamp", "currency"
    return transfers.select(
        *first, pl.col("amount").cast(pl.Float64), exact.alias("exact"), pl.exclude(*first, "amount")
    )


def _add_batch(graph: Graph, edges: pl.DataFrame) -> None:
    # Columns travel much faster than rows, and each pair's accounts are looked up once.
    pairs = edges.group_by("source", "target", maintain_order=True).len()
    microseconds = pl.col("timestamp").dt.epoch("us")
    columns = edges.drop("source", "target", "timestamp")
    filled = [name for name in columns.columns if columns[name].null_count() < len(columns)]
    graph.write(
        f"""UNWIND range(0, size($payers) - 1) AS pair
        MATCH (s:Account {{id: $payers[pair]}}) MATCH (t:Account {{id: $payees[pair]}})
        UNWIND range($starts[pair], $starts[pair + 1] - 1) AS i
        CREATE (s)-[:TRANSFER {{
          timestamp: datetime({{epochSeconds: $seconds[i], microsecond: $fractions[i], timezone: 'Z'}}),
          {", ".join(f"{name}: ${name}[i]" for name in filled)}
        }}]->(t)""",
        payers=pairs["source"].to_list(),
        payees=pairs["target"].to_list(),
        starts=[0, *pairs["len"].cum_sum()],
        seconds=edges.select(microseconds // 10**6).to_series().to_list(),
        fractions=edges.select(microseconds % 10**6).to_series().to_list(),
        **columns.select(filled).to_dict(as_series=False),
    )


def remove_transfers(graph: Graph, transfers: pl.DataFrame) -> None:
    """Delete the edges that are cited by these files and rows, if they are there."""
    if transfers.is_empty():
        return
    edges = _with_edges(graph, transfers.select("source", "target", "file", "row"))["edge"].unique()
    with stage("Removing transfers", len(edges)) as advance:
        for batch in edges.to_frame().iter_slices(BATCH):
            graph.write(f"{_EACH_EDGE} DELETE t", edge=batch["edge"].to_list())
            advance(len(batch))


def rewrite_transfers(graph: Graph, cited: pl.DataFrame, details: pl.DataFrame) -> None:
    """Give the edges that are `cited` by these files and rows the `details` in the same rows."""
    if cited.is_empty():
        return
    found = _with_edges(graph, cited.select("source", "target", "file", "row").with_row_index("at")).sort(
        "edge"
    )
    query = f"{_EACH_EDGE} SET {', '.join(f't.{name} = ${name}[i]' for name in details.columns)}"

    def write(batch: pl.DataFrame) -> int:
        graph.write(query, **batch.to_dict(as_series=False))
        return len(batch)

    # An edge's properties lock no account, so batches can go side by side.
    with stage("Updating transfers", len(found)) as advance, ThreadPoolExecutor(2) as threads:
        for done in threads.map(
            write, details[found["at"]].hstack(found.select("edge")).iter_slices(BATCH // 2)
        ):
            advance(done)


def _with_edges(graph: Graph, cited: pl.DataFrame) -> pl.DataFrame:
    """Adds `edge`, Neo4j's id. Each edge is sought from the end where fewer others are in the way."""
    key = pl.col("file").cast(pl.Int64) * 2**32 + pl.col("row")
    cited = cited.with_columns(pl.col("source", "target").cast(pl.String), key=key)
    costs = [_edges_per_find(graph, cited[end], pattern) for end, pattern in _FROM.items()]
    found = [pl.DataFrame(schema=_FOUND)]
    for (end, pattern), nearer in zip(
        _FROM.items(), (costs[0] <= costs[1], costs[0] > costs[1]), strict=True
    ):
        for batch in cited.filter(nearer).sort(end).iter_slices(5 * BATCH):
            columns = graph.read(
                f"""UNWIND $ids AS id MATCH (a:Account {{id: id}}) MATCH {pattern}
                WITH t, t.file * 4294967296 + t.row AS key WHERE key IN $keys
                RETURN collect(key) AS key, collect(id(t)) AS edge""",
                ids=batch[end].unique().to_list(),
                keys=batch["key"].to_list(),
            )[0]
            found.append(pl.DataFrame(columns, _FOUND))
    return cited.join(pl.concat(found).unique(), on="key")


def _edges_per_find(graph: Graph, ends: pl.Series, pattern: str) -> pl.Series:
    wanted = ends.value_counts()
    counts = graph.read(
        f"""UNWIND $ids AS id OPTIONAL MATCH (a:Account {{id: id}})
        RETURN collect(COUNT {{ {pattern.replace("[t", "[")} }}) AS counts""",
        ids=wanted[ends.name].to_list(),
    )[0]["counts"]
    return ends.replace_strict(wanted[ends.name], pl.Series(counts) / wanted["count"])


def remove_unused_accounts(tx: Transaction, ids: list[str]) -> None:
    """An account is in the graph while it has a transfer or a statement."""
    tx.run(
        """UNWIND $ids AS id MATCH (a:Account {id: id})
        WHERE NOT a.has_statement AND COUNT { (a)-[:TRANSFER]-() } = 0 DETACH DELETE a""",
        ids=ids,
    )


def remove_ledger(graph: Graph) -> None:
    for pattern in ("()-[x:TRANSFER|PAID|NET_FLOW]->()", "(x:Account)"):
        query = f"MATCH {pattern} WITH x LIMIT {5 * BATCH} DETACH DELETE x RETURN count(*) AS removed"
        while graph.write(query)[0]["removed"]:
            pass
