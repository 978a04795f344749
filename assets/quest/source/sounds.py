"""Writes the sounds and the music of the quest and of `--new game`: python3 assets/quest/source/sounds.py

The music needs ffmpeg, which compresses it.
"""

import random
import struct
import subprocess
import wave
from collections.abc import Callable, Iterable
from math import exp, sin, tau
from pathlib import Path

QUEST = Path(__file__).resolve().parent.parent / "sounds"
TEMPLATE = QUEST.parent.parent / "templates" / "game" / "sounds"
RATE = 22_050

Samples = list[float]


def hertz(note: int) -> float:
    """Returns the frequency of a MIDI note."""
    return 440 * 2 ** ((note - 69) / 12)


def sampled(seconds: float, level_at: Callable[[float], float]) -> Samples:
    return [level_at(index / RATE) for index in range(round(seconds * RATE))]


def shaped(samples: Samples, attack: float, decay: float) -> Samples:
    """Makes a sound rise in `attack` seconds, and fall by a factor of e in each `decay`. It ends on zero."""
    return [
        sample * min(1, index / RATE / attack) * exp(-index / RATE / decay) * min(1, 10 * (1 - index / len(samples)))
        for index, sample in enumerate(samples)
    ]


def tone(frequency: float, seconds: float, overtones: Iterable[tuple[float, float]] = ()) -> Samples:
    """Each overtone is a multiple of the frequency and a strength. The higher ones die away sooner."""
    partials = list(overtones)

    def level_at(time: float) -> float:
        phase = tau * frequency * time
        return sin(phase) + sum(level * sin(ratio * phase) * exp(-ratio * time) for ratio, level in partials)

    return sampled(seconds, level_at)


def sweep(start: float, end: float, seconds: float) -> Samples:
    return sampled(seconds, lambda time: sin(tau * time * (start + (end - start) * time / seconds / 2)))


def noise(seconds: float, cutoff: float) -> Samples:
    """Returns noise with little above `cutoff` hertz, at about the loudness of a tone."""
    share = 1 - exp(-tau * cutoff / RATE)
    level = 0.0
    samples = []
    for _ in range(round(seconds * RATE)):
        level += share * (random.uniform(-1, 1) - level)
        samples.append(level / share**0.5)
    return samples


def mixed(seconds: float, parts: Iterable[tuple[float, float, Samples]]) -> Samples:
    """Adds up parts, each a start, a volume and its samples. What passes the end wraps round, so a loop has no seam."""
    total = [0.0] * round(seconds * RATE)
    for start, volume, samples in parts:
        for index, sample in enumerate(samples, round(start * RATE)):
            total[index % len(total)] += volume * sample
    return total


def pluck(note: int, seconds: float = 1.2) -> Samples:
    return shaped(tone(hertz(note), seconds, [(2, 0.5), (3, 0.3), (4, 0.15)]), 0.004, seconds / 4)


def bell(note: int, seconds: float = 0.5) -> Samples:
    return shaped(tone(hertz(note), seconds, [(2.76, 0.3), (5.4, 0.1)]), 0.002, seconds / 4)


def flute(note: int, seconds: float) -> Samples:
    return shaped(tone(hertz(note), seconds, [(2, 0.25)]), 0.07, 2 * seconds)


def footfall() -> Samples:
    return mixed(
        0.12, [(0, 0.5, shaped(noise(0.12, 900), 0.004, 0.03)), (0, 0.6, shaped(sweep(140, 70, 0.1), 0.002, 0.03))]
    )


def click() -> Samples:
    return mixed(0.06, [(0, 0.3, shaped(tone(1250, 0.06, [(2.3, 0.4)]), 0.001, 0.012))])


def coin() -> Samples:
    return mixed(0.45, [(0, 0.25, bell(83, 0.2)), (0.07, 0.3, bell(88, 0.38))])


def hit() -> Samples:
    return mixed(
        0.22, [(0, 0.4, shaped(noise(0.15, 2500), 0.001, 0.03)), (0, 0.6, shaped(sweep(210, 60, 0.22), 0.002, 0.07))]
    )


def gate() -> Samples:
    return mixed(1.4, [(0, 0.45, shaped(noise(1.4, 140), 0.15, 1.2)), (0, 0.2, shaped(sweep(70, 40, 1.4), 0.1, 1))])


def fanfare() -> Samples:
    return mixed(1.9, [(0.14 * step, 0.22, bell(note, 1.3)) for step, note in enumerate((62, 66, 69, 74, 78))])


def fire() -> Samples:
    roar = [(0.5 * step, 0.25, shaped(noise(1, 300), 0.4, 0.8)) for step in range(4)]
    crackles = [
        (random.uniform(0, 2), random.uniform(0.1, 0.4), shaped(noise(0.02, 5000), 0.001, 0.004)) for _ in range(30)
    ]
    return mixed(2, roar + crackles)


# A beat is one of the quest's ticks. Each bar of four has a chord, as its root and third, and the notes of the tune.
BEAT = 0.6
BARS: list[tuple[int, int, list[tuple[int, float]]]] = [
    (50, 3, [(69, 2), (74, 1), (72, 1)]),
    (48, 4, [(67, 3), (69, 1)]),
    (46, 4, [(70, 1.5), (69, 0.5), (67, 1), (65, 1)]),
    (45, 3, [(64, 4)]),
    (50, 3, [(65, 1), (67, 1), (69, 2)]),
    (53, 4, [(72, 2), (77, 1), (76, 1)]),
    (48, 4, [(76, 1), (72, 1), (67, 1), (72, 1)]),
    (50, 3, [(74, 4)]),
]


def music(bars: list[tuple[int, int, list[tuple[int, float]]]], has_tune: bool) -> list[tuple[float, float, Samples]]:
    parts = []
    for bar, (root, third, tune) in enumerate(bars):
        start = 4 * bar * BEAT
        parts.append((start, 0.16, pluck(root - 12, 2.4)))
        for step, interval in enumerate((0, 7, 12, 12 + third, 19, 12 + third, 12, 7)):
            parts.append((start + step * BEAT / 2, 0.08, pluck(root + interval)))
        for note, beats in tune if has_tune else []:
            parts.append((start, 0.12, flute(note, beats * BEAT)))
            start += beats * BEAT
    return parts


def quest_music() -> Samples:
    """The harp plays the bars alone, and then the flute joins it."""
    half = 4 * len(BARS) * BEAT
    with_tune = [(half + start, volume, samples) for start, volume, samples in music(BARS, True)]
    return mixed(2 * half, music(BARS, False) + with_tune)


def pcm(samples: Samples) -> bytes:
    return struct.pack(f"<{len(samples)}h", *(round(32_767 * max(-1, min(1, sample))) for sample in samples))


def save(path: Path, samples: Samples) -> None:
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".ogg":
        command = f"ffmpeg -v error -y -f s16le -ar {RATE} -i - -q:a 2 -bitexact".split()
        subprocess.run([*command, str(path)], input=pcm(samples), check=True)
        return
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm(samples))


SOUNDS: dict[Path, Callable[[], Samples]] = {
    QUEST / "click.wav": click,
    QUEST / "coin.wav": coin,
    QUEST / "fanfare.ogg": fanfare,
    QUEST / "fire.ogg": fire,
    QUEST / "gate.ogg": gate,
    QUEST / "hit.wav": hit,
    QUEST / "music.ogg": quest_music,
    QUEST / "steps.wav": lambda: mixed(BEAT, [(0, 0.6, footfall()), (BEAT / 2, 0.5, footfall())]),
    TEMPLATE / "click.wav": click,
    TEMPLATE / "coin.wav": coin,
    TEMPLATE / "music.ogg": lambda: mixed(16 * BEAT, music(BARS[4:], False)),
}

for path, make in SOUNDS.items():
    random.seed(path.name)
    save(path, make())
