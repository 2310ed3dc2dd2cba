"""Each role's colour, and its tier in a drawing."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

from upline.graph.suspects import LAWFUL_ROLES

# From the top of a ring down.
BUILT_IN_ROLES = {
    "investor": "#7a3fc4",
    "organizer": "#cf3446",
    "mule": "#b7791f",
    "agent": "#0e8f7e",
    "member": "#2f74d0",
    "gambler": "#2f74d0",
    "uninvolved": "#66758a",
}
NO_ROLE = "#98a2b3"
_SPARE = "#cf3446", "#7a3fc4", "#0e8f7e", "#b7791f", "#2f74d0", "#c2418f", "#5d8a1e", "#8a5a44"


def case_colours(summary: dict[str, Any]) -> dict[str | None, str]:
    """For every role that an account holds, or that the run could predict."""
    return role_colours(
        [*(row["role"] for row in summary["roles"]), *(summary["run"] or {}).get("roles", [])]
    )


def role_colours(rarest_first: Iterable[str]) -> dict[str | None, str]:
    """In the order of the tiers. Among roles that Upline doesn't know, the rarer stands higher."""
    roles = list(dict.fromkeys(rarest_first))
    if all(is_lawful(role) or role.lower() in BUILT_IN_ROLES for role in roles):
        roles = [role for name in BUILT_IN_ROLES for role in roles if role.lower() == name] + roles
    roles = sorted(dict.fromkeys(roles), key=is_lawful)
    colours: dict[str, str] = {}
    for role in roles:
        colour = BUILT_IN_ROLES.get("uninvolved" if is_lawful(role) else role.lower())
        if colour and (is_lawful(role) or colour not in colours.values()):
            colours[role] = colour
    # By name, so that a role keeps its colour when a run changes the counts.
    spare = cycle([colour for colour in _SPARE if colour not in colours.values()])
    colours |= dict(zip(sorted(set(roles) - set(colours)), spare, strict=False))
    return {**{role: colours[role] for role in roles}, None: NO_ROLE}


def is_lawful(role: str | None) -> bool:
    return role is not None and role.lower() in LAWFUL_ROLES
