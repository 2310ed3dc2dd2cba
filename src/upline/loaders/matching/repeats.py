"""Overlapping downloads and files saved again: one account's row, seen in several files.

Files are compared as multisets, so alike rows within one file always stay apart.
"""

import polars as pl

from upline.loaders.cells.spellings import Precision
from upline.loaders.cells.text import per_value
from upline.loaders.cells.times import DAY, TICKS
from upline.loaders.frames import optional
from upline.loaders.matching.links import REPEAT, Links, Pool
from upline.loaders.matching.pairing import Rule, without
from upline.loaders.matching.resolving import for_matching
from upline.loaders.parties import is_scoped
from upline.loaders.postings import OPTIONAL, TAG_MARK

_ALIKE = ["holder", "listed", "outgoing", "amount", "currency"]
# What one file's row may lack and another's supply.
_SHARED = ("balance", "reference", "memo", "reversal", "funding_card", "via_processor")


def _same(name: str) -> pl.Expr:
    return pl.col(name) == pl.col(f"{name}_b")


_PROVED = (_same("balance") | _same("number")).fill_null(False)
_TWINS = (~_same("balance") | (_same("reference_kind") & ~_same("number"))).fill_null(False)


def with_holders(rows: pl.DataFrame) -> pl.DataFrame:
    """Statements that don't give their account's number may be of one account if their labels agree."""
    if "anonymous" not in rows.columns:
        return rows.with_columns(holder="own")
    label = per_value(rows["own"], lambda ids: ids.str.replace(f"{TAG_MARK}[0-9a-f]+$", TAG_MARK))
    return rows.with_columns(holder=pl.when("anonymous").then(label).otherwise("own"))


def without_repeats(rows: pl.DataFrame, links: Links) -> pl.DataFrame:
    """One row for each set of repeats: the most precise, completed from the others."""
    contested = _contested(with_holders(rows), links)
    if contested.is_empty():
        return rows
    layers = contested.sort("layer").partition_by("layer")
    kept = layers[0]
    for layer in layers[1:]:
        pairs = _match(Pool(kept, layer, links))
        links.repeats[pairs["id_b"].to_numpy()] = pairs["id"].to_numpy()
        both = kept.join(pairs, on="id").join(layer.select(pl.all().name.suffix("_b")), on="id_b")
        links.doubt(_in_doubt(both, links), REPEAT)
        kept = pl.concat(
            [without(kept, pairs["id"]), _completed(both, kept.columns), without(layer, pairs["id_b"])]
        )
    return pl.concat([without(rows, contested["id"]), kept.select(rows.columns)])


def _contested(rows: pl.DataFrame, links: Links) -> pl.DataFrame:
    """The rows that another file might repeat. Among rivals, each file's rows are one `layer`."""
    several = pl.col("file").min() != pl.col("file").max()
    if not rows.select(several).item():
        return rows.clear()
    holders = rows.group_by("holder").agg(several=several).filter("several")["holder"]
    rows = for_matching(rows.filter(pl.col("holder").is_in(holders.implode())), links.context)
    party = pl.when("listed").then("other").to_physical()
    rivals = rows.select(pl.col(_ALIKE).to_physical(), party, pl.col("local") // DAY).hash_rows()
    rows = rows.with_columns(rivals=rivals).filter(several.over("rivals"))
    seniority = (
        pl.col("precision").min().over("rivals", "file").cast(pl.Int64) * 2**32 + pl.col("order") // 2**32
    )
    return rows.with_columns(
        *(optional(rows, name, OPTIONAL[name]) for name in (*_SHARED, "anonymous")),
        seniority=seniority,
        reference_kind=pl.lit(links.context.files["reference_kind"]).gather(pl.col("file")),
        # Spreadsheets drop leading zeros.
        number=optional(rows, "reference", pl.String).str.strip_chars_start("0"),
    ).with_columns(layer=pl.col("seniority").rank("dense").over("rivals"))


def _match(pool: Pool) -> pl.DataFrame:
    # Two layouts may show one party differently: by number, by name, or not at all.
    unclear = (is_scoped(pl.col("other")) | is_scoped(pl.col("other_b"))) & (
        pl.col("anonymous").is_null() | _PROVED
    )
    tests = [
        (["other", "balance"], pl.lit(True)),
        (["other", "number"], pl.lit(True)),
        (["other"], pl.lit(True)),
        ([], unclear & ~pl.col("listed")),
    ]
    for precision in sorted({*pool.left["precision"].unique(), *pool.right["precision"].unique()}):
        coarser = pl.max_horizontal("precision", "precision_b") == precision
        clock = pl.col("local") // TICKS[precision] * TICKS[precision]
        for on, allowed in tests:
            pool.match(Rule(["rivals", *_ALIKE, *on], 0, clock, coarser & allowed & ~_TWINS))
    return pool.pairs


def _completed(both: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    return both.with_columns(
        *(pl.coalesce(name, f"{name}_b") for name in (*_SHARED, "number")),
        reference_kind=pl.when(pl.col("number").is_null())
        .then("reference_kind_b")
        .otherwise("reference_kind"),
        other=pl.when(is_scoped(pl.col("other")) & ~is_scoped(pl.col("other_b")))
        .then("other_b")
        .otherwise("other"),
    ).select(columns)


def _in_doubt(both: pl.DataFrame, links: Links) -> pl.DataFrame:
    """With no balance or reference to prove a repeat, only the files' periods can."""
    both = both.filter(~_PROVED)
    if both.is_empty():
        return both
    for side in ("", "_b"):
        spans = links.context.spans.select(pl.all().name.suffix(side))
        both = both.with_columns(cover(side)).join(spans, on=[f"file{side}", f"cover{side}"], how="left")
    tick = pl.lit(pl.Series(TICKS)).gather(pl.max_horizontal("precision", "precision_b"))
    first, last, first_b, last_b = (pl.col(name) // tick for name in ("first", "last", "first_b", "last_b"))
    overlap = pl.min_horizontal(last, last_b) > pl.max_horizontal(first, first_b)
    # A statement is complete for its period. A list needn't be, but two rarely agree to the minute by chance.
    telling = pl.col("anonymous").is_null() & (~pl.col("listed") | (tick < TICKS[Precision.DAY]))
    return both.filter(~(overlap & (telling | ((first == first_b) & (last == last_b)))).fill_null(False))


def cover(side: str = "") -> pl.Expr:
    """The name under which `Context.spans` has a row's periods."""
    of_list = pl.format(":{}", f"file{side}")
    return (
        pl.when(f"listed{side}")
        .then(of_list)
        .otherwise(pl.col(f"own{side}").cast(pl.String))
        .alias(f"cover{side}")
    )
