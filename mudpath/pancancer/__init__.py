"""What only shows across the cohorts and collections of a study."""
