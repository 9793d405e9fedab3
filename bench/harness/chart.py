"""Draws the medians as dots on a logarithmic scale, one line for each workload."""

import math

from .contenders import TITLES

# Colours that stay apart for colour-blind readers, each with a shape of its own.
MARKS = {
    "tributary": '<circle r="5" fill="#0072b2"/>',
    "native": '<circle r="6.5" fill="none" stroke="#56b4e9" stroke-width="2"/>',
    "source": '<rect x="-1.5" y="-8" width="3" height="16" fill="#222"/>',
    "skardi": '<rect x="-4.5" y="-4.5" width="9" height="9" fill="#e69f00"/>',
    "trino": '<path d="M0-6 6 5-6 5z" fill="#cc79a7"/>',
}
LEFT, RIGHT, TOP, LINE = 210, 820, 64, 21


def svg(results):
    medians = [
        {name: figures.median for name in results.contenders() if (figures := results.of(workload, name))}
        for workload in results.workloads
    ]
    logarithms = [math.log10(median) for line in medians for median in line.values()]
    low, high = math.floor(min(logarithms)), math.floor(max(logarithms)) + 1
    bottom = TOP + LINE * len(medians)

    def x(millis):
        return round(LEFT + (RIGHT - LEFT) * (math.log10(millis) - low) / (high - low), 1)

    def mark(name, left, top):
        return f'<g transform="translate({left} {top})">{MARKS[name]}</g>'

    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    for index, name in enumerate(results.contenders()):
        left = LEFT + index * 125
        parts += [mark(name, left, 18), f'<text x="{left + 12}" y="22">{TITLES[name]}</text>']
    for millis in (10**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x(millis)} {TOP - 12}V{bottom - 10}" stroke="#ccc"/>')
        parts.append(f'<text x="{x(millis)}" y="{TOP - 18}" text-anchor="middle">{millis:,} ms</text>')
    for index, (workload, line) in enumerate(zip(results.workloads, medians)):
        top = TOP + index * LINE
        parts.append(f'<path d="M{LEFT} {top}H{RIGHT}" stroke="#eee"/>')
        parts.append(f'<text x="{LEFT - 12}" y="{top + 4}" text-anchor="end">{workload.name}</text>')
        parts += [mark(name, x(median), top) for name, median in line.items()]
    size = f'width="{RIGHT + 45}" height="{bottom}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])
