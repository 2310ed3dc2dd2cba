"""Files for other people and other tools."""
