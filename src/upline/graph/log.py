"""Who did what, and when. Files, rulings, labels, notes and runs say so themselves; the rest is kept here."""

import json
from datetime import datetime

from upline.graph.database import Graph, Row, Transaction

COLUMNS = "at", "author", "action", "subject", "detail"
_ENTRIES = """CALL () {
  MATCH (e:LogEntry)
  RETURN e.at AS at, e.author AS author, e.action AS action, e.subject AS subject, null AS detail
  UNION ALL
  MATCH (r:Run) RETURN r.at AS at, r.author AS author, 'run' AS action, r.id AS subject, r.model AS detail
  UNION ALL
  MATCH (r:Ruling) RETURN r.at AS at, r.author AS author, r.about + ' ' + CASE WHEN r.holds THEN 'confirmed'
         ELSE 'rejected' END AS action, r.subject AS subject, r.reason AS detail
  UNION ALL
  MATCH (n:Note)
  RETURN n.at AS at, n.author AS author, 'note' AS action, n.account AS subject, n.text AS detail
  UNION ALL
  MATCH (l:Label) WITH l ORDER BY l.rank
  WITH l.revision AS revision, l.at AS at, l.author AS author, l.reason AS detail,
       collect(DISTINCT l.account) AS accounts, collect(DISTINCT l.role) AS roles
  RETURN at, author, CASE size(accounts) WHEN 1 THEN 'label' ELSE 'labels' END AS action,
         CASE size(accounts) WHEN 1 THEN accounts[0] + ': ' +
              reduce(s = roles[0], r IN roles[1..] | s + ', ' + r)
         ELSE toString(size(accounts)) END AS subject, detail
}
RETURN at, author, action, subject, detail"""


def record(tx: Transaction, author: str, action: str, subject: str, at: datetime | None = None) -> None:
    tx.run(
        """CREATE (:LogEntry {at: coalesce($at, datetime()), author: $author,
                              action: $action, subject: $subject})""",
        author=author,
        action=action,
        subject=subject,
        at=at,
    )


def entries(graph: Graph) -> list[Row]:
    """Newest first. For `labels`, given to several accounts at once, the subject is their number."""
    rows = [row | {"at": row["at"].to_native()} for row in graph.read(_ENTRIES)]
    for file in graph.read("MATCH (f:File) RETURN f.name AS name, f.record AS record"):
        said = json.loads(file["record"])
        load = datetime.fromisoformat(said["loaded"]), said["author"], "load", file["name"], None
        rows.append(dict(zip(COLUMNS, load, strict=True)))
    return sorted(rows, key=lambda row: (-row["at"].timestamp(), row["action"], row["subject"]))
