"""Arrays in, arrays out: features, models, evaluation and explanations."""
