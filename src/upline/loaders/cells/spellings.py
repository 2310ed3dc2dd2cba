"""How a time is written, worked out from one example so that a whole column can be parsed at once."""

import re
from dataclasses import dataclass
from enum import IntEnum


class Precision(IntEnum):
    MICROSECOND = 0
    MILLISECOND = 1
    SECOND = 2
    MINUTE = 3
    DAY = 4


@dataclass(frozen=True, order=True)
class Spelling:
    # A strftime pattern, or the name of a unit that is counted.
    pattern: str
    precision: Precision
    zoned: bool = False
    # "time", or which reading this is of a date that has several: "day_first", "month_first", "year_first".
    reading: str = "time"
    # What a cell must look like, where the pattern alone would take too much.
    shape: str | None = None


_DATE = r"""(?P<weekday>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?\ )?
    (?: (?P<digits>\d{8})
      | (?P<a>\d{1,4}|[a-z]{3,9})(?P<s1>[-/.\ 年]+)(?P<b>\d{1,2}|[a-z]{3,9})(?P<s2>[-/.,\ 月]+)(?P<c>\d{1,4})
        (?P<s3>日?) )"""
_CLOCK = r"""(?P<gap>[\ T,_-]+|(?<=日))
    (?: (?P<packed>\d{6})
      | \d{1,2}(?P<k1>[:.时])\d{1,2}(?:(?P<k2>[:.分])(?P<seconds>\d{1,2}))?(?P<k3>[分秒]?) )
    (?P<fraction>\.\d+)?(?P<half>\ ?[AP]M)?(?P<zone>\ ?(?:Z|UTC|GMT)?(?:[+-]\d\d(?::?\d\d)?)?)"""
_TIME = re.compile(rf"{_DATE}(?:{_CLOCK})?", re.VERBOSE | re.IGNORECASE | re.ASCII)
_CENTURY = "(?:19|20)"
_NUMBERS = (
    Spelling("%Y%m%d", Precision.DAY, shape=rf"^{_CENTURY}\d{{6}}$"),
    Spelling("%Y%m%d%H%M", Precision.MINUTE, shape=rf"^{_CENTURY}\d{{10}}$"),
    Spelling("%Y%m%d%H%M%S", Precision.SECOND, shape=rf"^{_CENTURY}\d{{12}}$"),
    Spelling("%Y%m%d%H%M%S%.f", Precision.SECOND, shape=rf"^{_CENTURY}\d{{12}}\.\d+$"),
    Spelling("seconds", Precision.SECOND, zoned=True, shape=r"^(?:9\d{8}|1\d{9})(?:\.\d+)?$"),
    Spelling("milliseconds", Precision.SECOND, zoned=True, shape=r"^1[0-8]\d{11}$"),
    Spelling("microseconds", Precision.SECOND, zoned=True, shape=r"^1[0-8]\d{14}$"),
    Spelling("serial", Precision.DAY, shape=r"^[3-5]\d{4}$"),
    Spelling("serial", Precision.SECOND, shape=r"^[3-5]\d{4}[.,]\d+$"),
)


def spellings_of(example: str) -> list[Spelling]:
    """None, one, or one for each reading of a date such as 01/02/03."""
    if re.fullmatch(r"\d+([.,]\d+)?", example):
        return [spelling for spelling in _NUMBERS if re.match(spelling.shape or "", example)]
    match = _TIME.fullmatch(example)
    if not match:
        return []
    clock, precision = _clock(match)
    weekday = re.sub("[A-Za-z]+", "%A", match["weekday"] or "")
    zoned = bool((match["zone"] or "").strip())
    return [Spelling(weekday + date + clock, precision, zoned, reading) for reading, date in _dates(match)]


def named_spelling(pattern: str) -> Spelling:
    """The spelling that the user gives. Counted days and hours are the steps of a simulation."""
    if "%" not in pattern:
        precision = Precision.DAY if pattern == "days" else Precision.SECOND
        return Spelling(pattern, precision, zoned=pattern.endswith("seconds"))
    precision = Precision.MINUTE if re.search("%[HIR]", pattern) else Precision.DAY
    precision = Precision.SECOND if re.search("%[ST]", pattern) else precision
    return Spelling(pattern.replace(".%f", "%.f"), precision, zoned=bool(re.search("%[#:]?z", pattern)))


def _dates(match: re.Match[str]) -> list[tuple[str, str]]:
    if match["digits"]:
        return [("time", "%Y%m%d")]
    a, b, c = match["a"], match["b"], match["c"]
    year = "%Y" if len(c) == 4 else "%y"
    if len(a) == 4 and a.isdigit():
        orders = {"time": ("%Y", "%m" if b.isdigit() else "%B", "%d")}
    elif not (a.isdigit() and b.isdigit()):
        orders = {"time": ("%d", "%B", year) if a.isdigit() else ("%B", "%d", year)}
    else:
        orders = {"day_first": ("%d", "%m", year), "month_first": ("%m", "%d", year)}
        orders |= {"year_first": ("%y", "%m", "%d")} if len(c) <= 2 else {}
    return [(name, f"{x}{match['s1']}{y}{match['s2']}{z}{match['s3']}") for name, (x, y, z) in orders.items()]


def _clock(match: re.Match[str]) -> tuple[str, Precision]:
    if match["gap"] is None:
        return "", Precision.DAY
    seconds = f"{match['k2']}%S" if match["seconds"] else ""
    hour = "%I" if match["half"] else "%H"
    clock = "%H%M%S" if match["packed"] else f"{hour}{match['k1']}%M{seconds}{match['k3']}"
    fraction = "%.f" if match["fraction"] else ""
    half = re.sub("[A-Za-z]+", "%p", match["half"] or "")
    zone = re.sub(r"[+-].*", "%#z", match["zone"])
    precision = Precision.SECOND if seconds or match["packed"] else Precision.MINUTE
    return match["gap"] + clock + fraction + half + zone, precision
