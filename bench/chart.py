"""The suite's speeds as a chart. The same results give the same file."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench import tables
from bench.engines import Lichen, Mnn, Ncnn, OnnxRuntime, OpenVino
from bench.results import Result

STYLE = {"svg.hashsalt": "lichen", "svg.fonttype": "none", "font.size": 9}
BAR_COLOUR = "#8fbf88"
MARKS = {
    OpenVino.title: ("o", "#0072b2"),
    Ncnn.title: ("D", "#d55e00"),
    Mnn.title: ("^", "#222222"),
}


def speeds(results: list[Result], engine: str) -> list[float]:
    """As multiples of ONNX Runtime's. NaN draws nothing."""
    return [
        result.figures[OnnxRuntime.title]["least"] / result.figures[engine]["least"]
        if engine in result.figures
        else float("nan")
        for result in results
    ]


def draw(results: list[Result], path: Path) -> None:
    groups = tables.by_threads(results)
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(8.5, 4.2), layout="constrained")
        (panels,) = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)
        for panel, (threads, rows) in zip(panels, groups.items(), strict=True):
            titles = [row.title for row in rows]
            panel.barh(titles, speeds(rows, Lichen.title), color=BAR_COLOUR, label=Lichen.title)
            panel.axvline(1, color="#555555", linewidth=1, label=OnnxRuntime.title)
            for peer, (marker, colour) in MARKS.items():
                panel.plot(speeds(rows, peer), titles, marker, color=colour, ms=4, label=peer)
            panel.set(title=tables.threads_title(threads), xlabel="Speed, with ONNX Runtime at 1")
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].invert_yaxis()
        entries = panels[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside lower center", ncols=5, frameon=False, reverse=True)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
