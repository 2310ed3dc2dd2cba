"""What the default model measures about each account, one byte to a feature."""
