"""Text cells to account numbers, amounts, currencies and times."""
