"""Compares the first contender with the best peer, as text and as a chart."""
import math
import statistics
from dataclasses import dataclass
from html import escape

from harness import Results


@dataclass
class Standing:
    kernel: str
    peer: str
    ratio: float  # The best peer's time over ours.


def against_best(results: Results, ours: str, peers: list[str], kernels: list[str]) -> list[Standing]:
    """Best first. Empty if we or all peers failed a kernel, since a mean without it would mislead."""
    standings = []
    for kernel in kernels:
        own = results[ours].get(f"{kernel} ms")
        times = [(time, peer) for peer in peers if (time := results[peer].get(f"{kernel} ms"))]
        if not own or not times:
            return []
        time, peer = min(times)
        standings.append(Standing(kernel, peer, time / own))
    return sorted(standings, key=lambda standing: -standing.ratio)


def verdict(suite: str, standings: list[Standing]) -> str:
    mean, lowest = statistics.geometric_mean(standing.ratio for standing in standings), standings[-1]
    return f"{suite}: geometric mean {mean:.2f}x, lowest {lowest.ratio:.2f}x ({lowest.kernel})"


def chart(ours: str, suites: dict[str, list[Standing]]) -> str:
    """An SVG with a bar for each kernel. It has its own background, so the page's colour does not matter."""
    width, left, right, pitch = 720, 170, 590, 19
    ink, faint, win, loss = "#1f2328", "#59636e", "#2f74c0", "#d1570f"
    powers = [math.log2(standing.ratio) for standings in suites.values() for standing in standings]
    low, high = min(-1, math.floor(min(powers))), max(1, math.ceil(max(powers)))
    parts = []

    def across(power: float) -> float:
        return round(left + (power - low) / (high - low) * (right - left), 1)

    def text(x: float, y: float, words: str, anchor: str = "start", fill: str = ink, weight: str = "normal") -> None:
        parts.append(f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" fill="{fill}" font-weight="{weight}">{escape(words)}</text>')

    title = f"Speed of {ours} over the best peer's, on a log scale. Left of 1x is a loss."
    text(16, 26, title)
    y = 56
    for suite, standings in suites.items():
        text(16, y, verdict(suite, standings), weight="bold")
        text(width - 16, y, "best peer", "end", faint)
        y += 10
        bottom = y + pitch * len(standings) + 4
        for power in range(low, high + 1):
            parts.append(f'<path d="M{across(power)} {y}V{bottom}" stroke="{"#dde1e6" if power else ink}"/>')
            text(across(power), bottom + 14, f"{2 ** power}x" if power >= 0 else f"1/{2 ** -power}", "middle", faint)
        for standing in standings:
            y += pitch
            end, wins = across(math.log2(standing.ratio)), standing.ratio >= 1
            parts.append(f'<path d="M{across(0)} {y - 8}H{end}" stroke="{win if wins else loss}" stroke-width="13"/>')
            text(left - 44, y - 4, standing.kernel, "end")
            text(end + (5 if wins else -5), y - 4, f"{standing.ratio:.2f}", "start" if wins else "end")
            text(width - 16, y - 4, standing.peer, "end", faint)
        y = bottom + 44
    height = y - 16
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"',
        ' role="img" font-family="Helvetica, Arial, DejaVu Sans, sans-serif" font-size="12">',
        f'<title>{escape(title)}</title><rect width="{width}" height="{height}" rx="8" fill="#f9fafb"/>', *parts, "</svg>\n",
    ])
