"""The command line: parse, call `Case`, show."""
