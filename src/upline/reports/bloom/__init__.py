"""What Neo4j Bloom needs to show a case: a perspective, and links that open it on an account."""

from urllib.parse import quote, urlencode

from upline.errors import InputError
from upline.graph.catalogue import catalogue

PERSPECTIVE = "Upline"


def deep_link(address: str, account: str) -> str:
    """Opens the Bloom at `address` on the account and its counterparties."""
    if not address.startswith(("http://", "https://", "neo4j://")):
        raise InputError(
            f"{address!r} is not Bloom's address. Give one that starts with https:// or neo4j://."
        )
    search = catalogue()["counterparties"].phrase.replace("$account", account)
    query = urlencode({"search": search, "perspective": PERSPECTIVE, "run": "true"}, quote_via=quote)
    return f"{address}{'&' if '?' in address else '?'}{query}"
