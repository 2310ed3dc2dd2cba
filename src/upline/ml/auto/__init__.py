"""The default model: boosted trees on flow features, with or without labels."""
