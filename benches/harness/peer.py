"""The scenes on a ground, which Bevy draws too."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import character, scenes
from .bench import Bench, Run
from .report import Report, cell

FIGURES = ["own CPU, ms", "whole frame, ms", "peak MiB"]
GROUND = '[materials.ground]\ncolor = "#808080"\n' + scenes.node(
    'mesh = "plane"', 'material = "ground"', "position = [0, -0.25, 0]", "scale = 1000"
)
OTHER_MODES = {
    "prepass": ["--mode", "prepass"],
    "deferred": ["--mode", "deferred"],
    "GPU culling": ["--gpu-culling"],
}


@dataclass(frozen=True)
class Comparison:
    name: str
    title: str
    scene: scenes.Scene
    peer_flags: list[str]
    # Bevy's cost over ours, for each of FIGURES.
    targets: tuple[float | None, ...] = ()
    tries_other_modes: bool = False


def figures(run: Run) -> list[float]:
    return [run.own_cpu_ms, run.frame_ms, run.peak_mib]


def medians(runs: list[list[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def compare(bench: Bench, case: Comparison) -> Report:
    frames, ours, theirs = bench.frames(ticks=1), [], []
    for _ in range(bench.runs):
        ours.append(figures(bench.inbetween(case.name, case.scene, "1280x720", frames)))
        if bench.peer_binary:
            theirs.append(figures(bench.peer(f"{case.name}-bevy", frames, case.peer_flags)))
    rows: list[list[object]] = [["inbetween", *medians(ours)]]
    targets = []
    if theirs:
        rows.append(["Bevy", *medians(theirs)])
        for mode, flags in OTHER_MODES.items() if case.tries_other_modes else []:
            run = bench.peer(f"{case.name}-bevy-{flags[-1].strip('-')}", frames, [*case.peer_flags, *flags])
            rows.append([f"Bevy, {mode}", *figures(run)])
        ratios = [[peer / own for own, peer in zip(*pair, strict=True)] for pair in zip(ours, theirs, strict=True)]
        targets = [
            (f"{figure.split(',')[0]}, Bevy over ours: {case.title}", f"{wanted}× or more", f"{cell(measured)}×")
            for figure, wanted, measured in zip(FIGURES, case.targets, medians(ratios), strict=False)
            if wanted
        ]
    return Report(f"{case.title}, on a ground at 1280x720", ["program", *FIGURES], rows, targets)


def shapes(count: int, mesh: str = "cube", materials: int = 16) -> scenes.Scene:
    spinning = (
        scenes.cube(index, position, scenes.SPIN, materials=materials, mesh=mesh)
        for index, position in scenes.grid(count)
    )
    return scenes.Scene(scenes.toml([GROUND, *spinning], materials, scenes.FULL_SHADOWS))


def cubes(bench: Bench, count: int) -> Report:
    case = Comparison(f"cubes-{count}", f"{count:,} spinning cubes", shapes(count), ["--count", str(count)])
    return compare(bench, replace(case, targets=(45, 7, 2.3), tries_other_modes=True) if count == 100_000 else case)


def spheres(bench: Bench) -> Report:
    flags = ["--spheres", "--count", "2500"]
    return compare(bench, Comparison("spheres", "2,500 spinning spheres", shapes(2500, "sphere"), flags, (18, 13, 3)))


def palette(bench: Bench) -> Report:
    title, flags = "1,000 cubes with 1,000 materials", ["--count", "1000", "--materials", "1000"]
    return compare(bench, Comparison("palette", title, shapes(1000, materials=1000), flags, (400, 13, 1.5)))


def crowd(bench: Bench) -> Report:
    count = 1000
    walkers = (
        scenes.walker([x, -0.25, z - 85], 1 + index / count) for index, (x, _, z) in scenes.grid(count, spacing=6.25)
    )
    toml = scenes.toml([GROUND, *walkers], 0, scenes.FULL_SHADOWS, view=([0, 6, 20], [0, 0, -20]))
    scene = scenes.Scene(toml, files={"walker.gltf": character.gltf()})
    flags = ["--count", str(count), "--model", str(bench.folder / "walker.gltf")]
    return compare(bench, Comparison("crowd", "1,000 walking characters", scene, flags, (None, 4)))


CASES: dict[str, Callable[[Bench], Report]] = {
    "cubes-1000": lambda bench: cubes(bench, 1000),
    "cubes-10000": lambda bench: cubes(bench, 10_000),
    "cubes-100000": lambda bench: cubes(bench, 100_000),
    "spheres": spheres,
    "palette": palette,
    "crowd": crowd,
}
