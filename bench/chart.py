"""Draws the records a CPU-second of each engine, as multiples of Flink's, in SVG."""

from collections.abc import Mapping
from statistics import median

from bench.report import Result

_COLOURS = {"weir": "#0b6e99", "Flink": "#c9752b", "Connect": "#7d8590"}
_WIDTH, _LEFT, _LONGEST_BAR, _ROW, _GAP, _TOP = 720, 110, 440, 18, 10, 44


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{words}</text>'


def draw(results: Mapping[str, Mapping[str, Result]]) -> str:
    """`results` is by workload, and then by engine."""
    rates = {
        workload: {engine: median(result.by_cpu) for engine, result in engines.items()}
        for workload, engines in results.items()
    }
    unit = _LONGEST_BAR / max(max(each.values()) / each["Flink"] for each in rates.values())
    title = "Kafka to Iceberg: records a CPU-second, with Flink's as the unit of length"
    shapes = [_text(12, 24, title, ' font-weight="bold"')]
    y = _TOP
    for workload, engines in rates.items():
        shapes.append(_text(_LEFT - 10, y + 12, workload, ' text-anchor="end"'))
        for engine, rate in engines.items():
            length = unit * rate / engines["Flink"]
            size = f'width="{length:.0f}" height="{_ROW - 3}"'
            shapes.append(f'<rect x="{_LEFT}" y="{y}" {size} fill="{_COLOURS[engine]}"/>')
            shapes.append(_text(_LEFT + length + 6, y + 12, f"{engine} {round(rate, -3):,.0f}"))
            y += _ROW
        y += _GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y}" width="{_WIDTH}" '
            'font-family="sans-serif" font-size="13" fill="#1f2328">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
