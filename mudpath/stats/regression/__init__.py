"""One regression for each of many features, all at once."""
