"""Pathway activity in each tumour, from expression."""
