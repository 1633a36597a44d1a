"""The errors that users see."""

from numbers import Integral


class MudpathError(Exception):
    """A problem that the user can fix. The message names the cause and the fix."""


LARGEST = 10**9
"""The upper end of an option that states none. Anything beyond it is a slip of the hand."""


def require_range(name: str, value: float, low: float, high: float = LARGEST) -> None:
    """Refuse an option outside [low, high]."""
    if not low <= value <= high:
        allowed = f"from {low:.10g} to {high:.10g}"
        if high == LARGEST:
            allowed = f"at most {high:,}" if value > high else f"at least {low:g}"
        shown = value if isinstance(value, int) else f"{value:g}"
        raise MudpathError(f"{name} must be {allowed}, not {shown}.")


def require_whole(name: str, value: object, low: float = 0, high: float = LARGEST) -> None:
    if not isinstance(value, Integral):
        raise MudpathError(f"{name} must be a whole number, not {value!r}.")
    require_range(name, int(value), low, high)
