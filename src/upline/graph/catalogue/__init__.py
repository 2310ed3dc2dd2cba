"""The named queries. Each `.cypher` file here is one, and serves the command line, the workbench and Bloom.

A file opens with its description. These lines may follow:

    // phrase: TEXT       its search phrase in Bloom
    // action: TEXT       its scene action in Bloom, run for each selected account
    // draws: LIST        the accounts of a row, which Bloom joins by net flows
    // optional: NAMES    parameters that it can do without
    // as: NAME, with $A = $B     it is another query, with one parameter standing for another
"""

import json
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from upline.graph.catalogue.parameters import PARAMETERS, Parameter

PARAMETER = re.compile(r"\$(\w+)")
_DIRECTIVE = re.compile(r"^// (phrase|action|draws|optional|as): (.*)\n", re.MULTILINE)


@dataclass(frozen=True)
class NamedQuery:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    cypher: str
    phrase: str
    action: str | None
    draws: str

    @property
    def needs_structure(self) -> bool:
        return "LIKELY_UPLINE" in self.cypher

    @property
    def script(self) -> str:
        """For cypher-shell or Neo4j Browser, with a line to set each parameter."""
        settings = (
            f"// {p.description}{' As datetime(...).' * (p.kind == 'time')}\n"
            f":param {p.name} => {json.dumps('...' if p.required else p.default, ensure_ascii=False)};"
            for p in self.parameters
        )
        return "\n".join([f"// {self.description}", *settings, f"{self.cypher};"])


@cache
def catalogue() -> dict[str, NamedQuery]:
    return {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("*.cypher"))}


def _read(path: Path) -> NamedQuery:
    description, _, text = path.read_text(encoding="utf-8").partition("\n")
    told, cypher = dict(_DIRECTIVE.findall(text)), _DIRECTIVE.sub("", text).strip()
    if "as" in told:
        original, old, new = re.split(r", with | = ", told["as"])
        cypher = _read(path.with_stem(original)).cypher.replace(old, new)
    used, optional = set(PARAMETER.findall(cypher)), told.get("optional", "").split(", ")
    parameters = tuple(
        replace(p, required=p.required and p.name not in optional) for p in PARAMETERS if p.name in used
    )
    about = description.removeprefix("// ")
    return NamedQuery(path.stem, about, parameters, cypher, told["phrase"], told.get("action"), told["draws"])
