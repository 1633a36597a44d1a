import pytest

from mudpath.lasso import designs


@pytest.fixture(params=["gram", "shortlist"])
def either_design(request, monkeypatch):
    """Small problems, solved as they would be and as large ones are."""
    if request.param == "shortlist":
        monkeypatch.setattr(designs, "GRAM_MEMORY", 0)
