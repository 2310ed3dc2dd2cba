"""Keeps a case as plain files, and puts it back without any help from today's schema.

python -m tests.formats.freezing FOLDER     makes the fixture for a new format
"""

import base64
import json
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
from neo4j.time import Date, DateTime

from upline import Case
from upline.graph.database import Graph
from upline.servers.neo4j import LocalNeo4j

HEADER = "account,name,timestamp,direction,amount,currency,balance,counterparty,memo\n"
FILES = {
    "agent.csv": HEADER
    + """0071,Example Agent,2024-03-01 10:00:00,in,100.10,CNY,100.10,0081,stake
0071,Example Agent,2024-03-02 10:00:00,in,200.20,CNY,300.30,0082,stake
0071,Example Agent,2024-03-03 10:00:00,in,50.00,CNY,350.30,0083,stake
0071,Example Agent,2024-03-04 10:00:00,out,300.00,CNY,50.30,0091,settlement
0071,Example Agent,2024-03-09 10:00:00,out,20.00,CNY,30.30,0081,winnings
0071,Example Agent,2024-03-09 11:00:00,out,unreadable,CNY,,0081,
""",
    "gambler.csv": HEADER
    + """0081,Example Gambler,2024-03-01 10:00:30,out,100.10,CNY,899.90,0071,stake
0081,Example Gambler,2024-03-07 09:00:00,in,20.00,CNY,919.90,0071,winnings
0081,Example Gambler,2024-03-10 09:00:00,out,5.00,CNY,914.90,0099,shop
""",
}
LABELS = [("0071", "agent"), ("0091", "agent"), ("0081", "gambler"), ("0082", "gambler"), ("0100", "gambler")]


def investigate(case, scratch):
    for name, text in FILES.items():
        (scratch / name).write_text(text, newline="")
    case.load(*(scratch / name for name in FILES))
    case.rule(case.matches()["match"].tolist(), same=True, reason="posted late")
    case.label(pd.DataFrame(LABELS, columns=["account", "role"]))
    case.label(pd.DataFrame({"account": ["0091"], "role": ["organizer"]}), reason="named by the agent")
    case.note("0071", "Interviewed twice", replaces=case.note("0071", "Interviewed"))
    case.analyse(seed=7)


def freeze(case, folder):
    graph = case._workspace.graph
    nodes = graph.read(
        """MATCH (n) WHERE NOT n:Lease AND NOT (n:Blob AND n.name STARTS WITH 'kept/')
        RETURN id(n) AS id, labels(n)[0] AS label, properties(n) AS properties"""
    )
    edges = graph.read(
        "MATCH (a)-[e]->(b) RETURN [id(a), id(b)] AS ends, type(e) AS type, properties(e) AS properties"
    )
    schema = graph.read("SHOW CONSTRAINTS YIELD createStatement AS statement")
    shutil.copytree(case.path, folder, ignore=shutil.ignore_patterns("neo4j", "redis", "cache", "*.lock"))
    lines = (json.dumps(row, default=_tagged) + "\n" for row in (*schema, *nodes, *edges))
    (folder / "graph.jsonl").write_text("".join(lines))


def thaw(fixture, folder):
    shutil.copytree(fixture, folder, ignore=shutil.ignore_patterns("graph.jsonl"))
    server, made = LocalNeo4j(folder / "neo4j"), {}
    server.start()
    with closing(Graph.connect(server.uri, "neo4j", server.password)) as graph:
        for line in (fixture / "graph.jsonl").read_text().splitlines():
            row = json.loads(line, object_hook=_untagged)
            if "statement" in row:
                graph.write(row["statement"])
            elif "label" in row:
                query = f"CREATE (n:{row['label']} $properties) RETURN id(n) AS id"
                made[row["id"]] = graph.write(query, **row)[0]["id"]
            else:
                ends = "MATCH (a), (b) WHERE id(a) = $a AND id(b) = $b"
                a, b = (made[end] for end in row["ends"])
                graph.write(f"{ends} CREATE (a)-[:{row['type']} $properties]->(b)", a=a, b=b, **row)


def _tagged(value):
    if isinstance(value, DateTime | Date):
        return {f"${type(value).__name__}": value.iso_format()}
    return {"$bytes": base64.b64encode(value).decode()}


def _untagged(found):
    kinds = {"$DateTime": DateTime.from_iso_format, "$Date": Date.from_iso_format, "$bytes": base64.b64decode}
    return next((kinds[tag](text) for tag, text in found.items() if tag in kinds), found)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        case = Case.create(Path(name, "case"), timezone="Asia/Shanghai")
        case.author = "analyst"
        try:
            investigate(case, Path(name))
            freeze(case, Path(sys.argv[1]))
        finally:
            case.stop()
