"""The link graph as SVG: each connected component on its own, then the isolated records."""

import math

import networkx as nx  # type: ignore[import-untyped]
import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from memcensus.core import formatting
from memcensus.readers.markdown.names import stem
from memcensus.report import links
from memcensus.report.model import Row

Places = dict[int, tuple[float, float]]

WIDTH = 960
MOST_LABELS = 40
MOST_LINES = 10_000
_ADDRESS_BYTES = 250_000
_LETTER, _LINE = 6.3, 14
_KEY = {
    "exposed": "Exposed",
    "within_reach": "{}, one link from an exposed one",
    "no_record": "{}",
}


def svg(rows: list[Row], items_page: str | None = None, no_record: str = "No record") -> Markup:
    linker = links.Links(items_page, _ADDRESS_BYTES // len(rows))
    addresses = [linker.to("item", row["item_id"]) for row in rows]
    number = {row["node"]: index for index, row in enumerate(rows)}
    graph = nx.Graph(
        [(at, number[to]) for at, row in enumerate(rows) for to in row["links_to"] or ()]
    )
    places, bottom = _pack(graph, top=30)
    parts = [_key(rows, no_record, any(addresses))]
    if alone := [node for node in range(len(rows)) if node not in graph]:
        alone.sort(key=lambda node: rows[node]["exposure"] or "")
        what = "drawn link" if rows[0]["store_records"] > len(rows) else "link in or out"
        parts.append(_text(0, bottom + 18, f"No {what} ({len(alone):,})"))
        for index, node in enumerate(alone):
            line, column = divmod(index, WIDTH // 13)
            places[node] = 7 + 13 * column, bottom + 34 + 13 * line
        bottom = places[alone[-1]][1] + 10

    edges = list(graph.edges)
    if len(edges) > MOST_LINES:
        step = math.ceil(len(edges) / MOST_LINES)
        edges, bottom = edges[::step], bottom + 20
        parts.append(_text(0, bottom - 2, f"One link in {step} is drawn."))
    lines = "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*places[a], *places[b]) for a, b in edges)
    opacity = min(0.55, max(0.08, 13 / math.sqrt(len(edges) + 1)))
    parts.append(Markup('<path stroke-opacity="{:.2f}" d="{}"/>').format(opacity, lines))
    smallest = 4 if len(rows) < 200 else 2.2
    radii = [min(11, smallest + 0.8 * math.sqrt(row["links"] or 2)) for row in rows]
    for node, row in enumerate(rows):
        name = formatting.clip(formatting.plain(row["item_id"]), 60)
        title = f"{name}: {formatting.things(row['links'], 'link')}"
        dot = _dot(*places[node], radii[node], row["exposure"], title)
        parts.append(_link(dot, addresses[node]))
    labels = _labels(rows, sorted(graph), places, radii)
    parts += [_link(label, addresses[node]) for node, label in labels.items()]
    frame = Markup('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {:.0f}">{}</svg>')
    return frame.format(WIDTH, bottom + 4, Markup("").join(parts))


def components(graph: nx.Graph) -> list[list[int]]:
    return sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True)


def positions(graph: nx.Graph, group: list[int]) -> NDArray[np.float64]:
    """The coordinates of one component's nodes, from -1 to 1. They are the same in every run."""
    component, size = graph.subgraph(group), len(group)
    # An iteration is quadratic in the nodes. With each cluster together at the start, few will do.
    clusters = nx.community.louvain_communities(component, seed=0)
    start = nx.circular_layout([node for cluster in clusters for node in cluster])
    iterations = 50 if size < 300 else 15
    found = nx.spring_layout(
        component, k=3 / math.sqrt(size), pos=start, iterations=iterations, method="force", seed=0
    )
    points = np.array([found[node] for node in group])
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return np.asarray(points / abs(points).max())


def _pack(graph: nx.Graph, top: float) -> tuple[Places, float]:
    """Components in rows, largest first, each with an area in proportion to its records."""
    unit = min(110, WIDTH * 1.05 / math.sqrt(len(graph) or 1))
    places: Places = {}
    left, bottom = 0.0, top
    for group in components(graph):
        points = positions(graph, group)
        if abs(points[:, 1]).max() > abs(points[:, 0]).max():
            points = points[:, ::-1]
        width = min(WIDTH, unit * math.sqrt(len(group)) * (1.3 if len(group) > 9 else 1))
        margin = min(30, unit * 0.3)
        half = width / 2 - margin
        # Cap the height, so that a full-width component fits one screen.
        half_height = half * min(1, 760 / width)
        height = 2 * (margin + half_height * float(abs(points[:, 1]).max()))
        if left + width > WIDTH:
            left, top = 0, bottom
        for node, (x, y) in zip(group, points.tolist(), strict=True):
            places[node] = left + width / 2 + x * half, top + height / 2 + y * half_height
        left, bottom = left + width, max(bottom, top + height)
    return places, bottom


def _labels(
    rows: list[Row], linked: list[int], places: Places, radii: list[float]
) -> dict[int, Markup]:
    """Label the most linked records, wherever a label overlaps no other."""
    taken: list[tuple[float, float, float]] = []
    labels = {}
    for node in sorted(linked, key=lambda node: -rows[node]["links"])[:MOST_LABELS]:
        name = formatting.plain(stem(rows[node]["item_id"]))
        name = name if len(name) <= 28 else name[:27] + "\N{HORIZONTAL ELLIPSIS}"
        (x, y), width = places[node], len(name) * _LETTER + 8
        left = min(max(0, x - width / 2), WIDTH - width)
        under = [down for across, down in places.values() if left <= across <= left + width]
        lines = y - radii[node] - 4, y + radii[node] + 12
        hidden = {line: sum(line - _LINE < down < line + 4 for down in under) for line in lines}
        # A label may cover a dot only in a large graph, where one dot matters less.
        for line in sorted(lines, key=hidden.__getitem__):
            if hidden[line] and len(rows) <= MOST_LABELS:
                continue
            if all(
                abs(line - other) > _LINE or left > end or left + width < start
                for start, end, other in taken
            ):
                taken.append((left, left + width, line))
                labels[node] = _text(left + 4, line, name)
                break
    return labels


def _key(rows: list[Row], no_record: str, has_links: bool) -> Markup:
    parts, left = [], 0.0
    for state, form in _KEY.items():
        label = form.format(no_record)
        if any(row["exposure"] == state for row in rows):
            parts += [_dot(left + 6, 10, 5, state, label), _text(left + 16, 14, label)]
            left += 40 + len(label) * _LETTER
    total = rows[0]["store_records"]
    part = f"The best-linked {len(rows):,} of {total:,} records. " if total > len(rows) else ""
    hint = "A dot opens its record." if has_links else "Point at a dot for its name."
    return Markup("").join([*parts, _text(left, 14, part + hint)])


def _link(shape: Markup, address: str | None) -> Markup:
    # As tab stops, the dots would put up to 1,500 key presses before the rest of the page.
    return Markup('<a href="{}" tabindex="-1">{}</a>').format(address, shape) if address else shape


def _dot(x: float, y: float, radius: float, state: str | None, title: str) -> Markup:
    dot = Markup('<circle cx="{:.0f}" cy="{:.0f}" r="{:.1f}" class="{}"><title>{}</title></circle>')
    return dot.format(x, y, radius, state or "", title)


def _text(x: float, y: float, text: str) -> Markup:
    return Markup('<text x="{:.0f}" y="{:.0f}">{}</text>').format(x, y, text)
