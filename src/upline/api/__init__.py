"""The methods of `Case`, one topic to a file."""
