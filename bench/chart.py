"""Small bar charts, two abreast, as one SVG that brings its own light and dark backgrounds."""

import re
from html import escape

from .findings import US, Bars, number

WIDTH, MARGIN, GUTTER = 880, 28, 36
PANEL = (WIDTH - 2 * MARGIN - GUTTER) // 2
LABEL, VALUE, ROW, HEADING = 168, 42, 22, 34
STYLE = """
text { font: 12.5px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #57606a }
.card { fill: #fff; stroke: #d8dee4 } .bar { fill: #c3cad3 } .bar.us { fill: #0f8a6c }
.title { font-size: 15px; font-weight: 600; fill: #1f2328 } .unit { font-size: 12.5px; font-weight: 400; fill: #57606a }
text.us { font-weight: 700; fill: #0b7259 }
@media (prefers-color-scheme: dark) {
  text, .unit { fill: #9da7b3 } .card { fill: #11161d; stroke: #30363d } .title { fill: #e6edf3 }
  .bar { fill: #465061 } .bar.us, text.us { fill: #3ddbb0 }
}"""


def _panel(bars: Bars) -> str:
    parts = [f'<text class="title" y="14">{escape(bars.title)}<tspan class="unit" dx="8">{bars.unit}</tspan></text>']
    longest = max(bars.values.values())
    for index, (name, value) in enumerate(sorted(bars.values.items(), key=lambda item: item[1])):
        top, ours = HEADING - 6 + index * ROW, "us" if name == US else ""
        length = max(2, (PANEL - LABEL - VALUE) * value / longest)
        parts += [
            f'<text class="{ours}" y="{top + 12}">{escape(name)}</text>',
            f'<rect class="bar {ours}" x="{LABEL}" y="{top + 1}" width="{length:.1f}" height="14" rx="2"/>',
            f'<text class="{ours}" x="{LABEL + length + 6:.1f}" y="{top + 12}">{number(value)}</text>',
        ]
    return "".join(parts)


def chart(fresh: list[Bars], earlier: str, caption: str) -> str:
    """The earlier picture's panels stay where they are, unless a fresh one has the same title."""
    drawn = [*re.findall(r"<g [^>]*>(.*)</g>", earlier), *map(_panel, fresh)]
    panels = list({panel.partition("<tspan")[0]: panel for panel in drawn}.values())
    parts, y = [], MARGIN
    for start in range(0, len(panels), 2):
        pair = panels[start : start + 2]
        for column, panel in enumerate(pair):
            parts.append(f'<g transform="translate({MARGIN + column * (PANEL + GUTTER)} {y})">{panel}</g>')
        y += HEADING + ROW * max(panel.count("<rect") for panel in pair) + 16
    height = y + MARGIN + 4
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">',
            f"<title>{US} beside its peers</title><style>{STYLE}</style>",
            f'<rect class="card" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="12"/>',
            *parts,
            f'<text x="{MARGIN}" y="{y + 8}">{escape(caption)}</text>',
            "</svg>\n",
        ]
    )
