import itertools
import random

import pandas as pd

ACCOUNTS = "ABCDEFG"


def possible(transfers, route):
    def onward(route, day):
        legs = (row for row in transfers if row[:2] == route[:2] and row[2] >= day)
        return len(route) == 1 or any(onward(route[1:], row[2]) for row in legs)

    return onward(route, 0)


def test_paths_are_those_that_trying_everything_finds(case):
    rng = random.Random(1)
    transfers = [(*rng.choices(ACCOUNTS, k=2), rng.randint(1, 9)) for _ in range(24)]
    frame = pd.DataFrame(transfers, columns=["source", "target", "day"])
    times = pd.Timestamp("2024-03-01 12:00", tz="UTC") + pd.to_timedelta(frame.pop("day"), unit="D")
    case.load(frame.assign(amount=range(1, 25), timestamp=times, currency="EUR"))
    compared = 0
    for start, end in itertools.product(ACCOUNTS[:4], ACCOUNTS):
        between = [account for account in ACCOUNTS if account not in (start, end)]
        routes = (
            (start, *via, end) for n in range(start == end, 4) for via in itertools.permutations(between, n)
        )
        expected = sorted(route for route in routes if possible(transfers, route))
        steps = case.query("paths", {"account": start, "other": end, "hops": 4, "routes": 500})
        found = sorted((start, *rows["target"]) for _, rows in steps.groupby("path"))
        assert set(found) <= set(expected)
        assert found == expected or steps.attrs["cut"]
        compared += 0 if steps.attrs["cut"] else len(expected)
    assert compared > 20
