"""What pages and reports show. Every total is exact, and currencies are never added together."""
