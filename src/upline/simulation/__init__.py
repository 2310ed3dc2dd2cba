"""Seeded, simulated cases whose true roles are known."""
