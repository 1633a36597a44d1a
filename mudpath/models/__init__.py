"""Models that predict pathway activity from alterations."""
