"""Lays a scene out by tier, for the workbench and the report to draw alike."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean

from upline.graph.database import Row
from upline.graph.views.scenes import Link, Party, Scene
from upline.reports.languages import Language

# Room for a node with its caption.
ACROSS, DOWN = 150, 124
_SWEEPS = 6


@dataclass(frozen=True)
class Node:
    party: Party
    x: float
    y: float
    radius: float
    colour: str
    found: bool  # by a person, and not only predicted
    caption: tuple[str, ...]
    caption_above: bool


@dataclass(frozen=True)
class Arrow:
    link: Link
    source: Node
    target: Node
    width: float

    @property
    def bend(self) -> float:
        """Parts it from the arrow back, and takes it around the nodes of its own row or column."""
        across, down = abs(self.source.x - self.target.x), abs(self.source.y - self.target.y)
        return 0.22 if down == 0 or (down > DOWN and across < ACROSS / 2) else 0.1


@dataclass(frozen=True)
class Tier:
    name: str
    colour: str
    y: float


@dataclass(frozen=True)
class Drawing:
    nodes: list[Node]
    arrows: list[Arrow]
    tiers: list[Tier]
    width: float
    height: float


def draw(
    scene: Scene, links: list[Link], colours: dict[str | None, str], _: Language, shape: float = 1.9
) -> Drawing:
    """The scene with these of its links, at least `shape` times as wide as high."""
    parties = {role: [p for p in scene.parties if p.role == role] for role in colours}
    parties = {role: tier for role, tier in parties.items() if tier}
    across = max(7, ceil(1.5 * sqrt(len(scene.parties))))
    rows = _rows(_untangled(list(parties.values()), links), across)
    width = max(ACROSS * max(4, *map(len, rows), 0), shape * DOWN * len(rows))
    level_of = {party: level for level, row in enumerate(rows) for party in row}
    radii = _radii(scene)
    nodes = {
        party: Node(
            party,
            x=width * (place + 0.5) / len(row) + (_stagger(level) if len(row) == 1 else 0),
            y=DOWN * (level + 0.5),
            radius=radii[party],
            colour=colours[party.role],
            found=bool(scene.profiles.get(party, {}).get("known_role")),
            caption=_caption(party, scene, _),
            caption_above=_pull(party, links, level_of) > 0,
        )
        for level, row in enumerate(rows)
        for place, party in enumerate(row)
    }
    largest = max((link.amount for link in links), default=1) or 1
    arrows = [Arrow(k, nodes[k.source], nodes[k.target], 0.8 + 6 * sqrt(k.amount / largest)) for k in links]
    tiers = [Tier(_.role(r), colours[r], min(nodes[p].y for p in tier)) for r, tier in parties.items()]
    return Drawing(list(nodes.values()), arrows, tiers, width, DOWN * len(rows))


def _stagger(level: int) -> float:
    """Lone nodes in one column would have arrows run through them, as if those ended there."""
    return ACROSS * (0, 0, -1, 1, -0.5, 0.5)[level % 6]


def main_links(scene: Scene) -> list[Link]:
    """Each party's largest link, and each single account's largest with another. The rest would hide them."""
    kept: dict[tuple[Party, bool], Link] = {}
    for link in scene.links:
        for party in link.source, link.target:
            kept.setdefault((party, False), link)
            if link.source.account and link.target.account:
                kept.setdefault((party, True), link)
    return [link for link in scene.links if link in kept.values()]


def caption_of(profile: Row) -> tuple[str, ...]:
    return tuple(_shortened(text) for text in (profile["name"], profile["account"]) if isinstance(text, str))


def _shortened(text: str, room: int = 23) -> str:
    if not text.isascii():
        room //= 2
    elif len(text) > room and " " not in text:  # a wallet's address, which is known by its ends
        room = 15
    return text if len(text) <= room else f"{text[: room // 2]}…{text[len(text) - (room - 1) // 2 :]}"


def _caption(party: Party, scene: Scene, _: Language) -> tuple[str, ...]:
    if party in scene.sizes:
        return (_("{count:,} [account|accounts]", count=scene.sizes[party]),)
    return caption_of(scene.profiles[party])


def _pull(party: Party, links: list[Link], level: dict[Party, int]) -> int:
    """How many more of its arrows lie below it than above, so that its caption can keep out of their way."""
    others = [
        link.target if link.source == party else link.source
        for link in links
        if party in (link.source, link.target)
    ]
    return sum((level[other] > level[party]) - (level[other] < level[party]) for other in others)


def _radii(scene: Scene) -> dict[Party, float]:
    turnover = dict.fromkeys(scene.parties, 0.0)
    for link in scene.links:
        for party in link.source, link.target:
            turnover[party] += float(link.amount)
    largest = max((turnover[party] for party in scene.profiles), default=0) or 1
    return {party: 8 + 9 * sqrt(min(amount / largest, 1)) for party, amount in turnover.items()}


def _untangled(tiers: list[list[Party]], links: list[Link]) -> list[list[Party]]:
    """Moves each party toward the middle of those it is linked to, which removes most crossings."""
    neighbours = defaultdict(list)
    for link in links:
        neighbours[link.source].append(link.target)
        neighbours[link.target].append(link.source)
    for tier in tiers:  # the best linked start in the middle
        tier.sort(key=lambda party: len(neighbours[party]))
        tier[:] = tier[::2] + tier[1::2][::-1]
    place = {party: (i + 0.5) / len(tier) for tier in tiers for i, party in enumerate(tier)}
    for tier in tiers * _SWEEPS:
        tier.sort(key=lambda party: fmean(place[other] for other in [party, *neighbours[party]]))
        place |= {party: (i + 0.5) / len(tier) for i, party in enumerate(tier)}
    return tiers


def _rows(tiers: list[list[Party]], across: int) -> list[list[Party]]:
    """A tier too wide for one row is dealt out over several."""
    return [tier[row::rows] for tier in tiers for rows in [ceil(len(tier) / across)] for row in range(rows)]
