"""Tracing, requests for statements, ring structure and exports."""
