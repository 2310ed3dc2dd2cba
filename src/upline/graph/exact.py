"""Cypher for exact arithmetic on the `exact` lists that `ledger.money` describes."""

from upline.ledger.money import BASE, DECIMALS, PLACES

ZERO = str([0] * PLACES)


def summed(exact: str) -> str:
    """An aggregate: the place-by-place sums of `exact`."""
    return "[" + ", ".join(f"sum({exact}[{place}])" for place in range(PLACES)) + "]"


def difference(larger: str, smaller: str) -> str:
    """Place by place. Each place borrows from the next in advance, so none but the last is negative."""
    borrowed = [BASE, *[BASE - 1] * (PLACES - 2), -1]
    return "[" + ", ".join(f"{larger}[{i}] - {smaller}[{i}] + {b}" for i, b in enumerate(borrowed)) + "]"


def carried(sums: str) -> str:
    """The same amount with every place but the last below 10^9, so that lists can be compared."""
    totals = [f"{sums}[0]"]
    for place in range(1, PLACES):
        totals.append(f"({sums}[{place}] + {totals[-1]} / {BASE})")
    return "[" + ", ".join([*(f"{total} % {BASE}" for total in totals[:-1]), totals[-1]]) + "]"


def as_float(exact: str) -> str:
    """The nearest float to a carried list. Going through text avoids rounding twice."""
    lower = (f"right(toString({exact}[{place}] + {BASE}), {DECIMALS})" for place in range(PLACES - 2, -1, -1))
    return f"toFloat(toString({exact}[{PLACES - 1}]) + {' + '.join(lower)} + 'e-{DECIMALS}')"


def sortable(exact: str) -> str:
    """A carried list with its largest place first, so that Cypher compares it as it would the amount."""
    return "[" + ", ".join(f"{exact}[{place}]" for place in reversed(range(PLACES))) + "]"
