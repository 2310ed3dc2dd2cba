"""Bytes to sheets of text cells, one module for each kind of file."""
