"""The catalogue's queries as Bloom wants them: returning accounts and edges in place of a table."""

import json
from typing import Any

from upline.graph.catalogue import PARAMETER, NamedQuery

_DRAW = """CALL ({scope}) {{
{query}
}}
WITH {draws} AS drawn
UNWIND range(0, size(drawn) - 1) AS place
WITH DISTINCT drawn[place] AS here, drawn[place + 1] AS next
MATCH (shown:Account {{id: here}})
OPTIONAL MATCH (beside:Account {{id: next}})
OPTIONAL MATCH (shown)-[edge:{edges}]-(beside)
RETURN shown, edge, beside"""
_SELECTED = "MATCH (node:Account) WHERE elementId(node) IN $nodes WITH node.id AS selected\n"


def search_phrase(query: NamedQuery, made: int) -> dict[str, Any]:
    asked = PARAMETER.findall(query.phrase)
    kinds = {parameter.name: parameter.kind for parameter in query.parameters}
    return {
        "name": query.description,
        "id": f"tmpl:{made}",
        "createdAt": made,
        "text": query.phrase,
        "cypher": _drawing(query, {name: f"${name}" for name in asked}),
        "isUpdateQuery": False,
        "params": [_blank(name, kinds[name]) for name in asked],
        "hasCypherErrors": False,
    }


def scene_action(query: NamedQuery, made: int, category: int) -> dict[str, Any]:
    return {
        "name": query.action,
        "id": f"action:{made}",
        "createdAt": made,
        "cypher": _SELECTED + _drawing(query, {"account": "selected"}, scope="selected"),
        "isUpdateQuery": False,
        "categories": [category],
        "relationshipTypes": [],
        "hasCypherErrors": False,
    }


def _drawing(query: NamedQuery, given: dict[str, str], scope: str = "") -> str:
    """Bloom has no optional parameters, so the others take their defaults, spelled as in JSON."""
    values = {parameter.name: json.dumps(parameter.default) for parameter in query.parameters} | given
    edges = "NET_FLOW|LIKELY_UPLINE" if query.needs_structure else "NET_FLOW"
    cypher = _DRAW.format(scope=scope, query=query.cypher, draws=query.draws, edges=edges)
    return PARAMETER.sub(lambda found: values[found[1]], cypher)


def _blank(name: str, kind: str) -> dict[str, Any]:
    suggested = "id" if kind == "account" else "predicted_role" if name == "role" else None
    return {
        "name": f"${name}",
        "dataType": "Integer" if kind == "integer" else "String",
        "collapsed": False,
        "suggestionLabel": suggested and "Account",
        "suggestionProp": suggested,
        "suggestionBoolean": False,
        "cypher": None,
    }
