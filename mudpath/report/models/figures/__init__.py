"""The figures that `mudpath.report` offers."""

from mudpath.report.models.figures.contrast import differences, volcano
from mudpath.report.models.figures.drivers import driver_heat_map, top_drivers
from mudpath.report.models.figures.models import model_detail, null_comparison, top_models
from mudpath.report.models.figures.tumours import prediction_heat_map, tumour_profile

__all__ = [
    "differences",
    "driver_heat_map",
    "model_detail",
    "null_comparison",
    "prediction_heat_map",
    "top_drivers",
    "top_models",
    "tumour_profile",
    "volcano",
]
