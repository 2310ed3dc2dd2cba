"""What the graph shows is all in its address, so the browser's Back undoes a step."""

from upline.graph.views.scenes import Party
from upline.web.desk import desk, go

EACH, MOST_EACH = 8, 200


def each() -> int:
    """How many counterparties of an expanded account are named."""
    asked = desk().query.get("each", "")
    return min(int(asked), MOST_EACH) if asked.isdecimal() and len(asked) < 9 else EACH


def is_ring_chart() -> bool:
    return not {"open", "show"} & set(desk().query)


def adding(parameter: str, *accounts: str | None) -> list[str | None]:
    return list(dict.fromkeys([*desk().query.getlist(parameter), *accounts]))


def dropping(parameter: str, *accounts: str | None) -> list[str]:
    return [account for account in desk().query.getlist(parameter) if account not in accounts]


def expand(party: Party) -> None:
    if party.account:
        go(open=adding("open", party.account))
    elif party.of:
        go(each=each() + EACH)
