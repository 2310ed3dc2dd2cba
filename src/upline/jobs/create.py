"""Makes a case, or joins one on an outside server, and changes its settings."""

from contextlib import closing
from dataclasses import replace

from upline.errors import InputError
from upline.folder import CaseFolder
from upline.graph import files, schema, state
from upline.graph.database import Graph
from upline.jobs.settled import changing_evidence
from upline.jobs.workspace import Workspace
from upline.settings import CaseSettings


def create(folder: CaseFolder) -> None:
    """Nothing is written, here or there, unless the outside server will do."""
    folder.check_room()
    if folder.uri:
        if "@" in folder.uri:
            raise InputError("Leave the user and password out of the address: use --user and NEO4J_PASSWORD.")
        workspace = Workspace(folder)
        address = workspace.address
        with closing(Graph.connect(address.uri, address.user, address.password, address.database)) as graph:
            schema.require_gds(graph)
            schema.prepare(graph, folder.first_settings)
        with closing(workspace):
            change_settings(workspace, folder.first_settings)
    folder.save()


def change_settings(workspace: Workspace, given: CaseSettings) -> None:
    """What `given` leaves out stays. A case with files can gain a zone or currency, but not change one."""
    if given == CaseSettings() or workspace.settings.updated(given) == workspace.settings:
        return
    if workspace.folder and workspace.is_new:
        workspace.folder = replace(workspace.folder, first_settings=workspace.settings.updated(given))
        workspace.folder.save()
        return
    with changing_evidence(workspace) as graph:
        now = state.current(graph).settings
        wanted = now.updated(given)
        if replace(wanted, rates=now.rates) == now or not files.held(graph):
            graph.at_once(lambda tx: state.save_settings(tx, wanted))
            return
    from upline.jobs.evidence.revising import read_again

    read_again(workspace, given)
