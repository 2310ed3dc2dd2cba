"""The experiments of both papers, for any labelled case."""
