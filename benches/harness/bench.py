"""Runs inbetween and the peer over the same frames, and works out the figures of a run."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import probe
from .report import table
from .scenes import Scene

FPS = 144
TICK_RATE = 10
# Start-up, shader compilation and the first tick's allocations fall in these.
WARM_UP_FRAMES = 5


@dataclass(frozen=True)
class Run:
    samples: list[probe.Sample]
    stats: dict[str, Any] = field(default_factory=dict)

    @property
    def measured(self) -> list[probe.Sample]:
        """The end of the warm-up, and of each later frame."""
        return self.samples[WARM_UP_FRAMES - 1 :]

    @property
    def frames(self) -> int:
        return len(self.measured) - 1

    @property
    def own_cpu_ms(self) -> float:
        return (self.measured[-1].own_cpu_ms - self.measured[0].own_cpu_ms) / self.frames

    @property
    def frame_ms(self) -> float:
        return (self.measured[-1].wall_ms - self.measured[0].wall_ms) / self.frames

    @property
    def first_frame_ms(self) -> float:
        return self.samples[0].wall_ms

    @property
    def peak_mib(self) -> float:
        return self.samples[-1].peak_mib

    def stat(self, key: str, figure: str = "median") -> float:
        return float(self.stats[key][figure])

    def profile(self) -> str:
        """Where a frame's time goes: to each thread, and to each stage on the GPU."""
        before = {tid: thread.cpu_ms for tid, thread in self.measured[0].threads.items()}
        rows = [
            [thread.name, "driver" if thread.of_driver else "own", (thread.cpu_ms - before.get(tid, 0)) / self.frames]
            for tid, thread in self.measured[-1].threads.items()
        ]
        rows += [[stage, "GPU", timing["median"]] for stage, timing in (self.stats.get("gpu_ms") or {}).items()]
        return table(["thread or stage", "counts as", "ms a frame"], rows)


@dataclass
class Bench:
    binary: Path
    peer_binary: Path | None
    folder: Path
    pictures: Path | None
    longer: int
    profile: bool
    runs: int
    adapter: str = "unknown"

    def frames(self, ticks: int, fps: int = FPS) -> int:
        """The warm-up, then a span of whole ticks, so that a mean holds their fair share."""
        return WARM_UP_FRAMES + round(ticks * self.longer * fps / TICK_RATE)

    def inbetween(
        self, name: str, scene: Scene | None, size: str, frames: int, fps: int = FPS, flags: Sequence[str] = ()
    ) -> Run:
        """Draws a scene, or the demo."""
        print(f"running {name}", file=sys.stderr)
        stats = self.folder / "stats.json"
        command: list[str | Path] = [
            self.binary,
            *(scene.arguments(self.folder) if scene else []),
            "--size",
            size,
            *flags,
        ]
        timing = ["--headless", *([] if "--frame-times" in flags else ["--fps", str(fps), "--duration", str(frames / fps)])]
        run = Run(probe.watch([*command, *timing, "--stats", stats], frames), json.loads(stats.read_text()))
        self.adapter = str(run.stats["adapter"])
        if self.pictures:
            probe.run_ms([*command, "--at", str((frames - 1) / fps), "--screenshot", self.pictures / f"{name}.png"])
        return self.shown(run)

    def peer(self, name: str, frames: int, flags: Sequence[str]) -> Run:
        assert self.peer_binary
        print(f"running {name}", file=sys.stderr)
        picture: list[str | Path] = ["--screenshot", self.pictures / f"{name}.png"] if self.pictures else []
        return self.shown(Run(probe.watch([self.peer_binary, "--frames", str(frames), *flags, *picture], frames)))

    def load_ms(self, scene: Scene) -> float:
        return self.check_ms(scene.arguments(self.folder))

    def check_ms(self, arguments: Sequence[str | Path]) -> float:
        return probe.run_ms([self.binary, *arguments, "--check"])

    def shown(self, run: Run) -> Run:
        if self.profile:
            print(run.profile(), end="\n\n", file=sys.stderr)
        return run
