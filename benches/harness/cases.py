"""The cases: what each runs, and the table and targets that it reports."""

from collections.abc import Callable
from dataclasses import replace

from . import peer, probe, scenes, soak
from .arrays import arrays
from .bench import TICK_RATE, Bench, Run
from .commands import commands
from .effects import effects
from .film import film
from .game import respond, voices
from .growth import growth
from .logs import history, tables
from .maps import filtering, maps
from .queries import queries
from .reading import reading
from .report import Report, cell, ratio
from .shimmer import shimmer
from .town import town

SMALL, MEDIUM = "320x180", "640x360"

HEADER = ["scene", *peer.FIGURES, "host_ms", "tick_ms", "mean upload, bytes", "draw calls"]


def row(label: str, run: Run) -> list[object]:
    uploaded = round(run.stat("upload_bytes", "mean"))
    return [label, *peer.figures(run), run.stat("host_ms"), run.stat("tick_ms"), uploaded, run.stats["draw_calls"]]


def scale(bench: Bench, source: str, make: Callable[[int], scenes.Scene]) -> Report:
    figures = {}
    for count in (1000, 10_000, 100_000, 1_000_000):
        scene = make(count)
        run = bench.inbetween(f"scale-{source.lower()}-{count}", scene, SMALL, bench.frames(ticks=2))
        figures[count] = [run.stat("host_ms"), run.stat("tick_ms"), run.peak_mib, bench.load_ms(scene), run.frame_ms]
    most = figures[1_000_000]
    targets = [(f"host_ms, 1,000,000 nodes over 1,000 ({source})", "1.5× or less", ratio(most[0], figures[1000][0]))]
    for column, figure in enumerate(["tick_ms", "peak memory", "load time"], start=1):
        growth = ratio(most[column], figures[100_000][column])
        targets.append((f"{figure}, 1,000,000 nodes over 100,000 ({source})", "10× or less", growth))
    if source == "TOML":
        goals = [("tick_ms", "40 ms", "ms"), ("peak memory", "750 MiB", "MiB"), ("load time", "4,000 ms", "ms")]
        for (figure, wanted, unit), measured in zip(goals, most[1:], strict=False):
            targets.append((f"{figure} of 1,000,000 nodes", f"{wanted} or less", f"{cell(measured)} {unit}"))
    header = ["nodes", "host_ms", "tick_ms", "peak MiB", "load, ms", "whole frame, ms"]
    return Report(
        f"Moving nodes from {source} at {SMALL}", header, [[n, *rest] for n, rest in figures.items()], targets
    )


def intake(bench: Bench) -> Report:
    scene = scenes.cubes(100_000)
    between = bench.inbetween("intake-between", scene, SMALL, bench.frames(ticks=1))
    # At the tick rate every frame takes in a tick, so the medians are those of such a frame.
    taking = bench.inbetween("intake", scene, SMALL, bench.frames(ticks=15, fps=TICK_RATE), TICK_RATE)
    size, usual = round(taking.stat("upload_bytes")), round(between.stat("upload_bytes"))
    copy_ms = probe.copy_ms(size)
    rows = [
        ["a frame between ticks (host_ms)", between.stat("host_ms"), usual],
        ["a frame that takes in a tick (host_ms)", taking.stat("host_ms"), size],
        ["copying those bytes", copy_ms, size],
    ]
    extra = ratio(taking.stat("host_ms") - between.stat("host_ms"), copy_ms)
    target = ("what a 100,000-node tick adds to a frame, over copying its bytes", "1.5× or less", extra)
    return Report(f"Taking in a tick of 100,000 nodes at {SMALL}", ["work", "ms", "bytes"], rows, [target])


def rest(bench: Bench) -> Report:
    frames = bench.frames(ticks=30, fps=TICK_RATE)
    alone = bench.inbetween("rest-0", scenes.three_moving(0), SMALL, frames, TICK_RATE)
    among = bench.inbetween("rest-100000", scenes.three_moving(100_000), SMALL, frames, TICK_RATE)
    targets = [
        (
            f"{key} of three moving nodes, among 100,000 at rest over alone",
            "about 1×",
            ratio(among.stat(key), alone.stat(key)),
        )
        for key in ("tick_ms", "host_ms", "upload_bytes")
    ]
    resolving = ratio(*(run.stats["gpu_ms"]["resolve"]["median"] for run in (among, alone)))
    targets.append(("their resolve stage, likewise", "10× or less", resolving))
    rows = [row("alone", alone), row("among 100,000 at rest", among)]
    return Report(f"Three moving nodes at {SMALL}, a tick in every frame", HEADER, rows, targets)


def trees(bench: Bench) -> Report:
    rows = [
        row(
            f"{depth} deep",
            bench.inbetween(f"trees-{depth}", scenes.trees(10_000, depth), SMALL, bench.frames(ticks=2)),
        )
        for depth in (1, 10, 100)
    ]
    return Report(f"10,000 moving nodes in trees at {SMALL}", HEADER, rows)


def characters(bench: Bench) -> Report:
    one, crowd = (
        bench.inbetween(f"characters-{count}", scenes.characters(count), MEDIUM, bench.frames(ticks=2))
        for count in (1, 1000)
    )
    growth = ratio(crowd.stat("upload_bytes"), one.stat("upload_bytes"))
    target = ("upload_bytes between ticks, 1,000 characters over one", "about 1×", growth)
    return Report(f"Animated characters at {MEDIUM}", HEADER, [row("one", one), row("1,000", crowd)], [target])


def single(bench: Bench, name: str, label: str, scene: scenes.Scene) -> Report:
    run = bench.inbetween(name, scene, MEDIUM, bench.frames(ticks=2))
    return Report(f"{label} at {MEDIUM}", HEADER, [row(name, run)])


def materials(bench: Bench) -> Report:
    few, many = (
        bench.inbetween(f"materials-{count}", scenes.cubes(1000, materials=count), MEDIUM, bench.frames(ticks=2))
        for count in (16, 1000)
    )
    target = ("own CPU at 1,000 materials over 16", "1.3× or less", ratio(many.own_cpu_ms, few.own_cpu_ms))
    rows = [row("16 materials", few), row("1,000 materials", many)]
    return Report(f"1,000 cubes at {MEDIUM}", HEADER, rows, [target])


def logic(bench: Bench, name: str, label: str, scene: scenes.Scene, wanted_ms: int = 500 // TICK_RATE) -> Report:
    run = bench.inbetween(name, scene, SMALL, bench.frames(ticks=20, fps=TICK_RATE), TICK_RATE)
    targets = [(f"tick_ms of {label}", f"under {wanted_ms} ms", f"{cell(run.stat('tick_ms'))} ms")]
    title = f"{label[0].upper()}{label[1:]} at {SMALL}, a tick in every frame"
    return Report(title, HEADER, [row(name, run)], targets if name != "churn" else [])


def feed(bench: Bench) -> Report:
    # Lines to spare, so that a reader that runs ahead is still at work in the last frames.
    lines = 2 * bench.frames(ticks=20, fps=TICK_RATE)
    return logic(bench, "feed", "a feed that moves 10,000 nodes", scenes.wave_by_feed(10_000, lines), 5)


def recolor(bench: Bench) -> Report:
    frames = bench.frames(ticks=20, fps=TICK_RATE)
    run = bench.inbetween("recolor", scenes.changing_materials(20_000, frames + 2), SMALL, frames, TICK_RATE)
    share = ratio(run.stat("host_ms"), run.stat("tick_ms"))
    target = ("host_ms over tick_ms, with 20,000 materials changed a tick", "under 1×", share)
    return Report(
        f"20,000 changing materials at {SMALL}, a tick in every frame", HEADER, [row("recolor", run)], [target]
    )


def skim(bench: Bench) -> Report:
    frames, speed = 8, 1000
    scene = replace(scenes.cubes(10_000), feed="{}\n" * (frames * speed))
    arguments = [*scene.arguments(bench.folder), "--headless", "--size", SMALL, "--fps", str(TICK_RATE)]
    command = [bench.binary, *arguments, "--speed", str(speed)]
    to_end, timed = (
        Run(probe.watch([*command, *length], frames)).peak_mib
        for length in ([], ["--duration", str(frames / TICK_RATE)])
    )
    target = ("peak memory of a fast feed, with no --duration over with one", "about 1×", ratio(to_end, timed))
    rows: list[list[object]] = [["to the feed's end", to_end], ["for a duration", timed]]
    return Report("10,000 spinning cubes, 1,000 ticks a frame", ["length", "peak MiB"], rows, [target])


def demo(bench: Bench) -> Report:
    low, fps = ["--quality", "low"], 20
    # Drawing once beforehand fills the driver's shader cache.
    probe.run_ms([bench.binary, *low, "--size", MEDIUM, "--screenshot", bench.folder / "demo.png"])
    run = bench.inbetween("demo", None, MEDIUM, bench.frames(ticks=30, fps=fps), fps, low)
    rate, first = 1000 / run.frame_ms, run.first_frame_ms / 1000
    targets = [
        ("the demo's frame rate at low quality", "20 fps or more", f"{cell(rate)} fps"),
        ("the demo's first frame, with a warm shader cache", "2 s or less", f"{cell(first)} s"),
    ]
    header = ["fps", "first frame, s", *peer.FIGURES]
    return Report(f"The demo at low quality and {MEDIUM}", header, [[rate, first, *peer.figures(run)]], targets)


def samples(bench: Bench) -> Report:
    def film(count: int) -> Run:
        flags = ["--quality", "film", "--samples", str(count), "--set", "render.shadow_size=512"]
        return bench.inbetween(f"samples-{count}", scenes.cubes(1000), SMALL, bench.frames(1, 10), 10, flags)

    few, many = film(2), film(32)
    rows: list[list[object]] = [[2, few.frame_ms, few.peak_mib], [32, many.frame_ms, many.peak_mib]]
    targets = [
        ("32 samples over two", "19.2× or less", ratio(many.frame_ms, few.frame_ms)),
        ("their peak memory", "1×", ratio(many.peak_mib, few.peak_mib)),
    ]
    return Report("1,000 cubes at film quality", ["samples", "whole frame, ms", "peak MiB"], rows, targets)


CASES: dict[str, Callable[[Bench], Report]] = {
    **peer.CASES,
    "scale-toml": lambda bench: scale(bench, "TOML", scenes.cubes),
    "scale-luau": lambda bench: scale(bench, "Luau", scenes.cubes_from_script),
    "intake": intake,
    "rest": rest,
    "trees": trees,
    "characters": characters,
    "lights": lambda bench: single(bench, "lights", "1,000 point lights", scenes.lights(1000)),
    "materials": materials,
    "transparent": lambda bench: single(
        bench, "transparent", "2,000 transparent cubes", scenes.cubes(2000, blend=True)
    ),
    "churn": lambda bench: logic(bench, "churn", "1,000 spawns and despawns", scenes.churn(1000, lifetime=5)),
    "script": lambda bench: logic(bench, "script", "a script that moves 10,000 nodes", scenes.wave_by_script(10_000)),
    "feed": feed,
    "recolor": recolor,
    "commands": commands,
    "town": town,
    "effects": effects,
    "queries": queries,
    "respond": respond,
    "voices": voices,
    "reading": reading,
    "tables": tables,
    "film": film,
    "history": history,
    "maps": maps,
    "filter": filtering,
    "arrays": arrays,
    "samples": samples,
    "shimmer": shimmer,
    "skim": skim,
    "growth": growth,
    "demo": demo,
    "soak-churn": soak.churn,
    "soak-history": soak.history,
}
