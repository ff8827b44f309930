"""Draws horizontal bars as SVG."""

from html import escape

LABEL_WIDTH = 250
BARS_WIDTH = 400
ROW_HEIGHT = 26
TOP = 40


def draw(title: str, bars: dict[str, float]) -> str:
    """A bar for each ratio, with a line at 1."""
    scale = BARS_WIDTH / max([1.0, *bars.values()])
    width = LABEL_WIDTH + BARS_WIDTH + 70
    bottom = TOP + ROW_HEIGHT * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 26}">',
        "<style>text { font: 13px sans-serif }</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="22" style="font-weight: bold">{escape(title)}</text>',
    ]
    for row, (label, ratio) in enumerate(bars.items()):
        y = TOP + ROW_HEIGHT * row
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y}" width="{ratio * scale:.1f}" height="19" fill="#2a6fb0"/>',
            f'<text x="{LABEL_WIDTH + max(ratio, 1) * scale + 6:.1f}" y="{y + 14}">{ratio:.1f}x</text>',
        ]
    one = f"{LABEL_WIDTH + scale:.1f}"
    parts += [
        f'<line x1="{one}" x2="{one}" y1="{TOP - 4}" y2="{bottom}" stroke="black" stroke-dasharray="3"/>',
        f'<text x="{one}" y="{bottom + 15}" text-anchor="middle">libtorch</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)
