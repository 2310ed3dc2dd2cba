"""Postings to transfers: every transfer once, whatever the order of loading."""
