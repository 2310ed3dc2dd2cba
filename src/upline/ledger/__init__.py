"""A case's transfers as arrays in their one total order, and exact money."""
