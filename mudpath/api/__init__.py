"""The public functions. Each reads a cohort, calls an analysis, and returns its result."""
