"""A Bloom perspective, in the shape of Bloom 2.11's own exports. Neo4j publishes no schema for it."""

import time
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from upline.graph.catalogue import catalogue
from upline.reports.bloom import PERSPECTIVE
from upline.reports.bloom.phrases import scene_action, search_phrase

Json = dict[str, Any]
CATEGORY = 1
GREY = "#D9D9D9"
PALETTE = ["#E69F00", "#56B4E9", "#009E73", "#F0E442", "#0072B2", "#D55E00", "#CC79A7", "#848484", GREY]
ACCOUNT = {
    **dict.fromkeys(["id", "name", "id_number", "bank", "kind", "known_role", "predicted_role"], "string"),
    **dict.fromkeys(
        ["role_score", "in_degree", "out_degree", "degree", "betweenness", "closeness"], "number"
    ),
    "has_statement": "boolean",
    "ring": "bigint",
}
_MONEY = {"amount": "number", "currency": "string"}
EDGES = {
    "NET_FLOW": _MONEY,
    "LIKELY_UPLINE": {"inferred": "boolean", "confidence": "number", "transfers": "bigint"},
    "PAID": _MONEY | {"transfers": "bigint"},
    "TRANSFER": _MONEY | {"timestamp": "DateTime"},
}
_TEXT = {"textSize": 1, "textAlign": "top"}
_LABEL_KEY = "0_CATEGORY_NAME_CAPTION_KEY"


def perspective(flows: Sequence[float], edges: Mapping[str, int]) -> Json:
    """`flows` are a small and a large account's money flow; `edges` counts every type of relationship."""
    now, queries = int(time.time() * 1000), list(catalogue().values())
    return {
        "name": PERSPECTIVE,
        "id": str(uuid.uuid4()),
        "version": "2.11.0",
        "createdAt": now,
        "lastEditedAt": now,
        "categories": [_accounts(flows, now)],
        "labels": {"Account": _properties("Account", ACCOUNT)},
        "relationshipTypes": [_edge_type(name, properties) for name, properties in EDGES.items()],
        "palette": {"colors": PALETTE, "currentIndex": 0},
        "templates": [search_phrase(query, now + i) for i, query in enumerate(queries)],
        "sceneActions": [
            scene_action(query, now + i, CATEGORY) for i, query in enumerate(queries) if query.action
        ],
        # One pair can have thousands of transfers.
        "hiddenRelationshipTypes": sorted({*edges, *EDGES} - {"NET_FLOW", "LIKELY_UPLINE"}),
        "hiddenCategories": [],
        "hideUncategorisedData": True,
        "isAuto": False,
        "parentPerspectiveId": False,
        "metadata": {
            "pathSegments": [
                {"source": "Account", "relationshipType": name, "target": "Account"} for name in EDGES
            ],
            "indexes": [
                {"label": "Account", "type": "native", "propertyKeys": [{"key": "id", "metadataProp": False}]}
            ],
            "stats": {"labels": {}, "relationshipTypes": dict(edges)},
        },
    }


def _accounts(flows: Sequence[float], now: int) -> Json:
    captions = [
        _caption("Account", "label", False),
        *(_caption(k, "property", True) for k in ("id", "name", "predicted_role")),
    ]
    small, large = (f"{flow:.2f}" for flow in flows)
    by_role = {"type": "unique-values", "basedOn": "predicted_role_string", "applyColor": True}
    by_flow = {"type": "range", "basedOn": "degree_number", "applySize": True, "minSize": 0.5, "maxSize": 4}
    by_flow |= {"minPoint": small, "maxPoint": large, "minSizeValue": small, "maxSizeValue": large}
    return {
        "id": CATEGORY,
        "name": "Account",
        "labels": ["Account"],
        "properties": [{"name": name, "exclude": False, "dataType": kind} for name, kind in ACCOUNT.items()],
        "createdAt": now,
        "lastEditedAt": now,
        "color": GREY,
        "size": 1,
        "icon": "no-icon",
        "captions": captions,
        "captionKeys": [_LABEL_KEY, "id", "name", "predicted_role"],
        "styleRules": [_idle_rule(now + i, captions) | rule for i, rule in enumerate((by_role, by_flow))],
    } | _TEXT


def _idle_rule(made: int, captions: list[Json]) -> Json:
    """Bloom stores every field of a rule, whether or not it applies."""
    return {
        "id": f"rule:{made}",
        "condition": "between",
        "selectedTimeZone": "Z",
        "captions": captions,
        "captionKeys": [_LABEL_KEY],
        "valuesMapper": [],
        "existingValues": [],
        **dict.fromkeys(["size", "minSize", "maxSize"], 1),
        **dict.fromkeys(["color", "minColor", "midColor", "maxColor"], GREY),
        **dict.fromkeys(["minPoint", "maxPoint"], "unprocessed"),
        **dict.fromkeys(["applyColor", "applySize", "applyCaption", "isTimeZoneConvertEnabled"], False),
        **dict.fromkeys(["minSizeValue", "maxSizeValue", "minColorValue", "maxColorValue"], ""),
        **dict.fromkeys(["conditionValue", "rangeValue"]),
    } | _TEXT


def _edge_type(name: str, properties: dict[str, str]) -> Json:
    is_money = "amount" in properties
    return {
        "id": name,
        "name": name,
        "properties": _properties(name, properties),
        "color": "#848484" if is_money else "#D55E00",
        "size": 1,
        "captions": [
            _caption(name, "relationship", not is_money),
            *(_caption(key, "property", key in _MONEY) for key in properties),
        ],
        "captionKeys": list(_MONEY) if is_money else ["0_REL_TYPE_CAPTION_KEY"],
        "styleRules": [],
    } | _TEXT


def _properties(owner: str, properties: dict[str, str]) -> list[Json]:
    return [{"propertyKey": name, "type": owner, "dataType": kind} for name, kind in properties.items()]


def _caption(key: str, kind: str, shown: bool) -> Json:
    return {"key": key, "styles": [], "inTooltip": shown, "isCaption": shown, "type": kind}
