"""A subgraph as GraphML, which Gephi, yEd, Cytoscape and networkx open."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from upline.reports.saving import saved_as

Rows = Sequence[Mapping[str, Any]]
_TYPES = {bool: "boolean", int: "long", float: "double"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def save_graphml(nodes: Rows, edges: Rows, path: Path) -> None:
    """Nodes have an `id`, and edges a `source` and a `target`. Their other fields become attributes."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = Element("graph", edgedefault="directed")
    for tag, rows, identity in (("node", nodes, ("id",)), ("edge", edges, ("source", "target"))):
        types: dict[str, str] = {}
        for row in rows:
            element = SubElement(graph, tag, {name: _text(row[name]) for name in identity})
            for name, value in row.items():
                if name not in identity and value is not None:
                    types[name] = _TYPES.get(type(value), "string")
                    SubElement(element, "data", key=f"{tag}_{name}").text = _text(value)
        for name, kind in types.items():
            SubElement(root, "key", {"id": f"{tag}_{name}", "for": tag, "attr.name": name, "attr.type": kind})
    root.append(graph)
    indent(root)
    with saved_as(path) as scratch:
        ElementTree(root).write(scratch, encoding="utf-8", xml_declaration=True)


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else _NOT_XML.sub("\ufffd", str(value))
