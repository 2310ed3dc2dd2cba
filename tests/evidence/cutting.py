"""Random ledgers, cut into statements of several layouts that are each complete for their period."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from hypothesis import strategies as st

ACCOUNTS = ["00110001", "6222020000000000022", "33330003", "44440004"]
CASH, DAYS = "cash", 8


@dataclass(frozen=True)
class Transfer:
    source: str
    target: str
    amount: Decimal
    day: int
    second: int

    @property
    def time(self):
        # Not near midnight, where two statements' last and first rows would rightly be taken for one.
        return datetime(2024, 3, 13, 9) + timedelta(days=self.day, seconds=self.second)


@dataclass(frozen=True)
class Cut:
    account: str
    first: int
    last: int
    layout: str

    def covers(self, transfer):
        return self.account in (transfer.source, transfer.target) and self.first <= transfer.day <= self.last


# Few values, so that twins and near misses are common.
transfers = st.builds(
    Transfer,
    st.sampled_from([*ACCOUNTS[:3], CASH]),
    st.sampled_from(ACCOUNTS),
    st.sampled_from([Decimal("0.10"), Decimal("0.10"), Decimal("1250.00")]),
    st.integers(0, DAYS),
    st.sampled_from([0, 0, 20, 200, 30_000]),
)
ledgers = st.lists(transfers, min_size=12, max_size=40).map(lambda found: sorted(found, key=lambda t: t.time))


@st.composite
def cuts(draw):
    first = draw(st.integers(0, DAYS))
    return Cut(
        draw(st.sampled_from(ACCOUNTS[:3])),
        first,
        draw(st.integers(first, DAYS)),
        draw(st.sampled_from(list(LAYOUTS))),
    )


@dataclass(frozen=True)
class Posting:
    number: int
    time: datetime
    change: Decimal
    other: str
    balance: Decimal


def postings(ledger, cut):
    balance = Decimal(100_000)
    for number, transfer in enumerate(ledger):
        for own, other, sign in (
            (transfer.source, transfer.target, -1),
            (transfer.target, transfer.source, 1),
        ):
            if own == cut.account:
                balance += sign * transfer.amount
                if cut.covers(transfer):
                    yield Posting(number, transfer.time, sign * transfer.amount, other, balance)


def _police(account, rows):
    lines = [
        f"{account}\t,{p.time:%Y%m%d%H%M%S},{'进' if p.change > 0 else '出'},{abs(p.change)},{p.balance},"
        f"{'' if p.other == CASH else p.other},{'现金' if p.other == CASH else '转账'},J{p.number}"
        for p in rows
    ]
    return "\n".join(
        ["交易账号,交易时间,收付标志,交易金额,交易余额,对方账号,现金标志,交易流水号", *lines]
    ).encode("gb18030")


def _newest_first_by_day(account, rows):
    lines = [
        f"{p.time:%d/%m/%Y};'{account};{p.other};"
        f"{-p.change if p.change < 0 else ''};{max(p.change, 0) or ''};{p.balance}"
        for p in reversed(rows)
    ]
    return "\r\n".join(["Date;Account;Counterparty;Debit;Credit;Balance", *lines]).replace(".", ",").encode()


def _minutes_without_balance(account, rows):
    lines = [
        f"{p.time:%Y-%m-%d %H:%M}\t{'Cr' if p.change > 0 else 'Dr'}\t{abs(p.change):,}\t{p.other}"
        for p in rows
    ]
    return "\n".join(
        [f"Account number: {account}", "", "Time\tDirection\tAmount\tCounterparty", *lines]
    ).encode()


LAYOUTS = {"police": _police, "days": _newest_first_by_day, "minutes": _minutes_without_balance}


def write_cuts(folder, ledger, chosen):
    """The path of each cut that has any rows. Cuts that give the same bytes are one file."""
    by_content = {}
    for cut in chosen:
        if rows := list(postings(ledger, cut)):
            by_content.setdefault(LAYOUTS[cut.layout](cut.account, rows), cut)
    paths = {cut: folder / f"{at}.csv" for at, cut in enumerate(by_content.values())}
    for content, cut in by_content.items():
        paths[cut].write_bytes(content)
    return paths


def covered(ledger, loaded):
    """(source, target, amount, date) of each transfer that these cuts show."""
    return sorted(
        (f"{t.target}:cash" if t.source == CASH else t.source, t.target, t.amount, str(t.time.date()))
        for t in ledger
        if any(cut.covers(t) for cut in loaded)
    )
