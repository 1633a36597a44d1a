"""The figures of `compare`."""

from mudpath.report.comparison.figures.effects import forest
from mudpath.report.comparison.figures.groups import activity_by_outcome, group_oncoplots
from mudpath.report.comparison.figures.survival import survival_curves

__all__ = ["activity_by_outcome", "forest", "group_oncoplots", "survival_curves"]
