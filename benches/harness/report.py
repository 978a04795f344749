"""Markdown tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Report:
    """What one case found. A target is what is compared, what is wanted and what was measured."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    targets: Sequence[tuple[str, str, str]] = field(default_factory=list)


def cell(value: object) -> str:
    """Measurements get three significant figures, or all their whole digits."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def ratio(value: float, base: float) -> str:
    return f"{cell(value / base)}×" if base else f"{cell(value)} against 0"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(cell, row))} |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
