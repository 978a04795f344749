"""What a zoom over a map costs, and how soon a window shows a new filter."""

import json
import os
import statistics
import struct
import subprocess
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import probe
from .bench import Bench
from .logs import write_table
from .report import Report, cell

ZOOM_TICKS = 80
SLOW_TILE_SECONDS = 0.5
FILTERS = ["x<500", "y>50 and speed>0.2", "id!=7", "time<50", "x>100 and y<900"]


def png(rows: list[bytes]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = b"IHDR" + struct.pack(">IIBBBBB", 256, 256, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(head) + chunk(pixels) + chunk(b"IEND")


@contextmanager
def tile_server(delay: float) -> Iterator[str]:
    """Serves one tile of colours and one of heights for every place, and forbids caching them."""
    colors = png([bytes(level for x in range(256) for level in (x, y, x ^ y)) for y in range(256)])
    heights = png([bytes(level for x in range(256) for level in (128, abs(x - 128) // 16, 0))] * 256)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            time.sleep(delay)
            # A window may have closed meanwhile.
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(heights if self.path.startswith("/heights") else colors)

        def log_message(self, format: str, *args: object) -> None:
            """The benchmark's own output is all that is wanted."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def virtual_screen() -> Iterator[dict[str, str]]:
    """Yields the environment of a program that is to open its window there."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        assert screen.stdout
        try:
            yield {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}"}
        finally:
            screen.terminate()


def zoom_flags(bench: Bench, keys: str) -> list[str]:
    """Writes a scene whose camera looks 45° down, and comes in from 1,000 km to 100 m."""
    distances = [1e6 * 1e-4 ** (tick / ZOOM_TICKS) for tick in range(ZOOM_TICKS + 1)]
    eyes = [[0, distance * 0.5**0.5, distance * 0.5**0.5] for distance in distances]
    camera = f"{{ name = 'eye', camera = {{}}, position = {eyes[0]}, rotation = [-45, 0, 0] }}"
    scene = bench.folder / "zoom.toml"
    scene.write_text(f"node = [{camera}, {{ tracks = {{ file = 'zoom.csv', ground = true, {keys} }} }}]")
    (bench.folder / "zoom.csv").write_text("time,lat,lon\n0,46.8,8.2\n9,46.8001,8.2\n")
    feed = bench.folder / "zoom.jsonl"
    feed.write_text("".join(json.dumps({"set": {"eye": {"position": eye}}}) + "\n" for eye in eyes[1:]))
    return [str(scene), "--feed", str(feed)]


def window_host_ms(bench: Bench, keys: str) -> dict[str, float]:
    stats = bench.folder / "stats.json"
    flags = ["--size", "640x360", "--speed", "0.25", "--duration", "32", "--stats", str(stats)]
    with virtual_screen() as environment:
        subprocess.run([bench.binary, *zoom_flags(bench, keys), *flags], env=environment, check=True)
    timing: dict[str, float] = json.loads(stats.read_text())["host_ms"]
    return timing


def maps(bench: Bench) -> Report:
    template = "{z}/{x}/{y}.png"
    with tile_server(0) as url:
        tiles = f"map = '{url}/{template}'"
        cases = {"no map": "", "tiles": tiles, "tiles on relief": f"{tiles}, relief = '{url}/heights/{template}'"}
        runs = {
            name: bench.inbetween(name, None, "1280x720", ZOOM_TICKS + 1, 10, zoom_flags(bench, keys))
            for name, keys in cases.items()
        }
    with tile_server(SLOW_TILE_SECONDS) as url:
        # The first window fills the driver's cache of shaders.
        _, slow, bare = (window_host_ms(bench, keys) for keys in [f"map = '{url}/{template}'"] * 2 + [""])
    rows: list[list[object]] = [[name, run.peak_mib, run.own_cpu_ms, run.frame_ms] for name, run in runs.items()]
    added = max(run.peak_mib for run in runs.values()) - runs["no map"].peak_mib
    targets = [
        ("memory that a map adds to the zoom", "under 256 MiB", f"{cell(added)} MiB"),
        (
            f"a window's longest frame on the drawing thread, with tiles that take {SLOW_TILE_SECONDS} s",
            "no wait for one",
            f"{cell(slow['max'])} ms, and {cell(bare['max'])} ms with no map",
        ),
    ]
    return Report(
        "A zoom from 1,000 km to 100 m", ["ground", "peak MiB", "own CPU, ms", "whole frame, ms"], rows, targets
    )


def filtering(bench: Bench) -> Report:
    table = write_table(bench.folder / "million.csv", 1000, objects=1000)
    command = [str(bench.binary), str(table), "--size", "800x450", "--paused", "--samples", "1", "--at", "20"]
    rows: list[list[object]] = []
    times = []
    with virtual_screen() as environment:
        environment["RUST_LOG"] = "inbetween::frames=debug"
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as window:

            def logged_after(text: str) -> str:
                for line in window.stderr or []:
                    if text in line:
                        return line.partition(text)[2]
                raise probe.Failed(f"the window never logged `{text}`")

            def time_of(text: str) -> float:
                logged_after(text)
                return time.perf_counter()

            def xdotool(*words: str) -> None:
                subprocess.run(["xdotool", *words], env=environment, check=True)

            time_of("frame 0")
            xdotool("search", "--name", "inbetween", "windowfocus", "--sync", "sleep", "5")
            for text in FILTERS:
                xdotool("key", "ctrl+f", "sleep", "4", "key", "ctrl+a", "type", text)
                xdotool("sleep", "3", "key", "Return")
                asked = time_of("asked for")
                built = float(logged_after("the world is built in").split()[0])
                times.append((time_of("is ready") - asked) * 1000)
                rows.append([f"`{text}`", built, times[-1]])
            window.terminate()
    target = ("changing the filter", "under 200 ms", f"{cell(statistics.median(times))} ms, at most {cell(max(times))}")
    return Report(
        "A new filter on a million rows of 1,000 objects",
        ["filter", "built, ms", "taken up by a frame, ms"],
        rows,
        [target],
    )
