"""Genes and pathways under selection, their driver alterations, and how those interact."""
