"""How numbers, names and groups are written. Each public function is a filter in the templates."""

import math
import zlib
from collections.abc import Iterable, Sequence

from propriety.lab.findings.groups import Group
from propriety.lab.findings.numbers import Figure

_MOST_GROUPS = 24


def pct(share: float) -> str:
    """Write a share as a percentage, with enough digits to tell it from 0 and from 100."""
    nearest = min(share, 1 - share)
    if 0 < nearest < 1e-6:
        return "<0.0001%" if share < 0.5 else ">99.9999%"
    return f"{share:.{0 if nearest <= 0 else min(_decimals([100 * nearest], 1), 4)}%}"


def whole(count: int) -> str:
    """Write a count."""
    return f"{count:,}"


def money(amount: float) -> str:
    """Write an amount, always with its cents."""
    return _written(amount, 2)


def fixed(number: float, least: int, sign: str = "") -> str:
    """Write a number to at least so many decimals, and to two significant digits."""
    return _written(number, _decimals([number], least), sign)


def like(number: float, size: float) -> str:
    """Write an error to as many decimals as show three digits of one of this size."""
    return _written(number, _decimals([size / 10], 4))


def span(interval: Sequence[float] | None, least: int = 2, sign: str = "") -> str:
    """Write an interval, with two significant digits at each end."""
    if interval is None:
        return "too few to tell"
    return " to ".join(_written(end, _decimals(interval, least), sign) for end in interval)


def with_span(found: Figure | None, least: int = 2, sign: str = "") -> str:
    """Write a number, with its interval in brackets."""
    return "undefined" if found is None else f"{fixed(found.value, least, sign)} ({span(found.interval, least, sign)})"


def p_value(p: float) -> str:
    """Write a p-value. The test's random draws cannot tell very small ones apart."""
    return "under 0.001" if p < 0.001 else f"{p:.2g}"


def printable(text: str) -> str:
    """Spell out any control character."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def plain(name: str) -> str:
    """Write a user's word on one line, with nothing in it that a terminal would obey or we would take for a flag."""
    text = printable(name).replace("`", "'")
    if len(text) > 100:  # the digest tells apart two that differ only in the middle
        text = f"{text[:50]}…{text[-30:]} #{zlib.crc32(ascii(name).encode()):08x}"
    return text or "(blank)"


def quoted(name: str) -> str:
    """Write a user's word inside a sentence."""
    return f"“{plain(name)}”"


def group_name(group: Group) -> str:
    """Name a band by its ends, and any other group as the user does."""
    if group.low is None or group.high is None:
        return plain(group.name)
    return " to ".join(dict.fromkeys([pct(group.low), pct(group.high)]))


def faults(groups: Sequence[Group] | None) -> list[Group]:
    """Return the groups that are off by more than chance, the farthest first."""
    return sorted((group for group in groups or () if group.is_off), key=lambda group: -group.gap)


def outlier(groups: Sequence[Group] | None) -> Group | None:
    """Return the group that differs most from the rest, if one does. The farthest off may be just the unluckiest."""
    return max((group for group in groups or () if group.own_gap), key=lambda group: group.own_gap or 0, default=None)


def foremost(groups: Sequence[Group]) -> Sequence[Group]:
    """Return the groups or, if they would make too long a table, the farthest off and then the largest."""
    if len(groups) <= _MOST_GROUPS:
        return groups
    return [*faults(groups), *sorted((g for g in groups if not g.is_off), key=lambda g: -g.rows)][:_MOST_GROUPS]


def _decimals(numbers: Iterable[float], least: int) -> int:
    needed = (1 - math.floor(math.log10(float(f"{abs(number):.2g}"))) for number in numbers if abs(number) > 1e-12)
    return max([least, *needed])


def _written(number: float, decimals: int, sign: str = "") -> str:
    return f"{number:{sign}z,.{decimals}f}".replace("-", "−")  # a true minus keeps to its number at a line's end
