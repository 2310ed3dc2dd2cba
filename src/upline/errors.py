"""Failures that Upline expects. Each message names the cause and the remedy."""


class UplineError(Exception):
    """The root of every expected failure."""


class InputError(UplineError):
    """A file, option or query that can't be used as given."""


class CaseError(UplineError):
    """The case is missing, too new, busy, or not ready for what was asked."""


class ServerError(UplineError):
    """Neo4j or Redis couldn't be fetched, started or reached."""
