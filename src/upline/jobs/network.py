"""The money-flow network's own jobs, which a load and an analysis otherwise do in passing."""

from upline.gds_jobs import centralities
from upline.graph import state
from upline.graph.database import Graph, Row
from upline.graph.overview import counts
from upline.graph.state import State
from upline.jobs.case_graph import case_graph
from upline.jobs.rollback import NET_FLOWS, redo_net_flows
from upline.jobs.settled import changing_evidence, reading
from upline.jobs.workspace import Workspace

SHOWN = 10


def derive_net_flows(workspace: Workspace) -> Row:
    """All of them afresh. The transfers stay as they are, and so does the current run."""
    with changing_evidence(workspace) as graph:
        state.begin_load(graph, NET_FLOWS)
        redo_net_flows(graph)
        return counts(graph)


def measure_network(workspace: Workspace) -> Row:
    """Keeps the measures for the next analysis, and returns the accounts that lead in each."""

    def measure(graph: Graph, seen: State) -> Row:
        case = case_graph(graph, seen)
        leading = {
            name: [
                {"account": case.accounts.ids[int(at)], "value": float(values[at])}
                for at in (-values).argsort(kind="stable")[:SHOWN]
            ]
            for name, values in case.centralities.items()
        }
        return {
            "accounts": len(case.accounts),
            "estimated": centralities.is_estimated(len(case.accounts)),
        } | leading

    return reading(workspace, measure)
