"""Files in, files out, and every row accounted for."""
