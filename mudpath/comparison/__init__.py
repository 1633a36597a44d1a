"""Pathways and driver genes against a clinical column."""
