"""One transfer, seen from different places: the payer's statement, the payee's, a card's, or a list."""

from collections.abc import Sequence

import polars as pl

from upline.loaders.cells.spellings import Precision
from upline.loaders.cells.text import per_value
from upline.loaders.cells.times import DAY
from upline.loaders.frames import optional
from upline.loaders.matching.context import Context
from upline.loaders.matching.links import LATE, UNNAMED, WALLET, Links, Pool
from upline.loaders.matching.pairing import Rule
from upline.loaders.matching.repeats import cover
from upline.loaders.matching.resolving import for_matching, is_vague
from upline.loaders.parties import MASKED, is_scoped

NEAR = 5 * 60 * 10**6
LATEST = 3 * DAY
# Shorter references, such as voucher numbers, recur between strangers.
SHORTEST_TELLING_REFERENCE = 12
_MONEY = ["amount", "currency"]
_DAY = pl.col("local") // DAY * DAY
_DATE_ONLY = pl.max_horizontal("precision", "precision_b") == Precision.DAY.value


def as_sides(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """The few columns that these rules need. `payer` and `payee` may be suffixes such as ":cash"."""
    outgoing, other = pl.col("outgoing"), pl.col("other")
    vague = is_vague(other) | optional(rows, "via_processor", pl.Boolean).fill_null(False)
    return for_matching(rows, context).select(
        *["id", "file", "own", "listed", "outgoing", *_MONEY, "instant", "local", "precision", "order"],
        *(name for name in ("funding_card", "via_processor", "anonymous") if name in rows.columns),
        payer=pl.when(outgoing).then("own").otherwise(other),
        payee=pl.when(outgoing).then(other).otherwise("own"),
        vague_payer=vague & ~outgoing,
        vague_payee=vague & outgoing,
    )


def match_named(pool: Pool) -> None:
    """Rows that agree on both parties."""
    on = ["payer", "payee", *_MONEY]
    pool.take_confirmed(LATE, UNNAMED)
    _match_in_time(pool, on, pl.lit(True))
    _match_late(pool, on)


def _match_in_time(pool: Pool, on: Sequence[str], allowed: pl.Expr) -> pl.DataFrame:
    near = pool.match(Rule(on, NEAR, allowed=allowed & ~_DATE_ONLY))
    if not any(side["precision"].max() == Precision.DAY for side in (pool.left, pool.right)):
        return near
    return pl.concat([near, pool.match(Rule(on, 0, _DAY, allowed & _DATE_ONLY))])


def _match_late(pool: Pool, on: Sequence[str]) -> None:
    """Where both statements cover both dates, each lacks the other's row, so the rows must be one."""
    if pool.find(Rule(on, LATEST, _DAY)).is_empty():
        return
    pool.left, pool.right = (_with_days_covered(side, pool.links.context) for side in (pool.left, pool.right))
    apart = (pl.col("local_b") // DAY - pl.col("local") // DAY).clip(-3, 3)
    covers = pl.col("covered").arr.get(3 + apart), pl.col("covered_b").arr.get(3 - apart)
    pool.links.doubt(pool.match(Rule(on, LATEST, _DAY, covers[0] & covers[1])), LATE)
    pool.links.doubt(pool.find(Rule(on, LATEST, _DAY, covers[0] | covers[1])), LATE, counted_once=False)


def _with_days_covered(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """`covered` tells, for the seven days around each row, whether its account's statements cover them."""
    rows = rows.with_columns(cover(), day=pl.col("local") // DAY)
    day, first, last = pl.col("day"), pl.col("first") // DAY, pl.col("last") // DAY
    days = (
        rows.select("cover", "day")
        .unique()
        .join(context.spans, on="cover", how="left")
        .group_by("cover", "day")
        .agg((day + step).is_between(first, last).any().alias(str(step)) for step in range(-3, 4))
        .select("cover", "day", covered=pl.concat_arr(pl.exclude("cover", "day")))
    )
    return rows.join(days, on=["cover", "day"], how="left").drop("cover", "day")


def match_half_named(pool: Pool, rows: pl.DataFrame) -> None:
    """One row names both parties, and the other shows one of them as a mask, a name or a processor."""
    for known, unknown in (("payer", "payee"), ("payee", "payer")):
        vague, vague_b = pl.col(f"vague_{unknown}"), pl.col(f"vague_{unknown}_b")
        if pool.is_spent or not (pool.left[f"vague_{unknown}"].any() or pool.right[f"vague_{unknown}"].any()):
            continue
        pool.left, pool.right = (
            _with_digits(s, unknown, pool.links.context) for s in (pool.left, pool.right)
        )
        fits = pl.when(vague).then(_mask_fits("", "_b")).otherwise(_mask_fits("_b", ""))
        allowed = (vague != vague_b) & fits & ~is_scoped(pl.col(known))
        pool.links.doubt(_match_in_time(pool, [known, *_MONEY], allowed), UNNAMED)
    if "reference" in rows.columns and not pool.is_spent:
        _match_by_reference(pool, rows["reference"])


def _with_digits(rows: pl.DataFrame, end: str, context: Context) -> pl.DataFrame:
    """`tail` is what a mask shows of a number's end, and `numbers` all that an account goes by."""
    return rows.with_columns(
        tail=per_value(rows[end], lambda party: party.str.extract(rf"^{MASKED}:[^:]*\D(\d+)(?::|$)")),
        numbers=per_value(rows[end], lambda party: _all_numbers(party, context)),
    )


def _all_numbers(account: pl.Expr, context: Context) -> pl.Expr:
    joined = {name: "|".join([name, *cards]) for name, cards in context.aliases.items()}
    return pl.when(~account.str.starts_with(":")).then(account.replace(joined) + "|")


def _ends_with(numbers: str, tail: str) -> pl.Expr:
    return pl.col(numbers).cast(pl.String).str.contains(pl.col(tail).cast(pl.String) + "|", literal=True)


def _mask_fits(masked: str, named: str) -> pl.Expr:
    is_account = pl.col(f"numbers{named}").is_not_null()
    return is_account & _ends_with(f"numbers{named}", f"tail{masked}").fill_null(True)


def _match_by_reference(pool: Pool, references: pl.Series) -> None:
    """Two wallets' bills show each other by nickname, but share the processor's long reference."""
    reference = pl.lit(references).gather(pl.col("id"))
    telling = pl.when(reference.str.len_bytes() >= SHORTEST_TELLING_REFERENCE).then(reference)
    pool.left, pool.right = (side.with_columns(reference=telling) for side in (pool.left, pool.right))
    rule = Rule(["reference", *_MONEY], DAY, allowed=(pl.col("own") != pl.col("own_b")) & ~pl.col("listed_b"))
    pool.match(rule, pl.col("vague_payee"), pl.col("vague_payer"))


def match_cards(wallet_rows: pl.DataFrame, bank_rows: pl.DataFrame, links: Links) -> pl.DataFrame:
    """Pairs of a wallet's payment (`id`) and the bank's payment to the processor that funded it (`id_b`)."""
    numbers = per_value(bank_rows["own"], lambda account: _all_numbers(account, links.context))
    pool = Pool(
        wallet_rows.with_columns(
            optional(wallet_rows, "anonymous", pl.Boolean), numbers=pl.lit(None, pl.Categorical)
        ),
        bank_rows.with_columns(optional(bank_rows, "anonymous", pl.Boolean), numbers=numbers),
        links,
    )
    on, apart = ["outgoing", *_MONEY], pl.col("own") != pl.col("own_b")
    its_card = _ends_with("numbers_b", "funding_card") & apart
    pool.take_confirmed(WALLET)
    _match_in_time(pool, on, its_card)
    links.doubt(
        pool.match(Rule(on, LATEST, _DAY, its_card & (pl.col("local_b") // DAY >= pl.col("local") // DAY))),
        WALLET,
    )
    links.doubt(_match_in_time(pool, on, pl.col("anonymous_b").is_not_null() & apart), WALLET)
    # The statement may give the account's number and not the card's.
    links.doubt(pool.find(Rule(on, NEAR, allowed=apart & ~_DATE_ONLY)), WALLET, counted_once=False)
    return pool.pairs
