"""Follows money through a ledger, and infers who stands above whom."""
