"""Fetches, starts and stops the servers that a case runs for itself."""
