"""Phrases that every summary shares."""

from collections.abc import Iterable, Sequence
from itertools import islice


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def examples(names: Iterable[object], most: int = 4) -> str:
    """The first few names, for a message."""
    texts = [str(name) for name in islice(names, most + 1)]
    shown = [text if len(text) <= 50 else f"{text[:47]}..." for text in texts[:most]]
    return ", ".join(shown) + (" and others" if len(texts) > most else "") or "none"


def percent(share: float) -> str:
    """Rounding never makes a few of many into none, or nearly all into all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def chance(value: float) -> str:
    """A p or a q."""
    return "<1e-99" if value < 1e-99 else f"{value:.2g}" if value >= 0.001 else f"{value:.1e}"


def in_words(names: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
