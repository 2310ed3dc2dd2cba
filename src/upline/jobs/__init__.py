"""Plain functions of a workspace and small arguments, run in-process or on a worker."""
