"""Files to postings to transfers."""
