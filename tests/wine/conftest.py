"""Sets up Wine, and runs the programs that `scripts/windows` has built."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "target/windows"
PREFIX = BUILT / "wine"
LINUX = [ROOT / "target/release/inbetween"]
WINDOWS = ["wine", BUILT / "inbetween.exe"]
DEADLINE = 300

# Without Mono and Gecko, Wine asks no questions. Without `winemenubuilder` it leaves the desktop's menus alone.
os.environ |= {"WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
os.environ["WINEDLLOVERRIDES"] = "mscoree,mshtml,winemenubuilder.exe="
for name in ("WGPU_BACKEND", "WAYLAND_DISPLAY", "RUST_LOG"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def wine(tmp_path_factory):
    """Makes a new prefix. Its server starts here, under Xvfb, since one that began with no display finds no adapter."""
    os.environ["XDG_RUNTIME_DIR"] = str(tmp_path_factory.mktemp("runtime"))
    shutil.rmtree(PREFIX, ignore_errors=True)
    PREFIX.mkdir()
    subprocess.run(["wineserver", "--persistent"], check=True)
    subprocess.run(["wine", "wineboot", "--init"], check=True, stderr=subprocess.DEVNULL)
    system = PREFIX / "drive_c/windows/system32"
    if not (system / "bcryptprimitives.dll").exists():
        shutil.copy(BUILT / "bcryptprimitives.dll", system)
    yield
    subprocess.run(["wineserver", "--kill"], check=True)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test runs in a folder whose name has spaces and accents."""
    folder = tmp_path / "Mes jeux d'été ünï"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))


def run(program, *arguments, status=0, feed=""):
    done = subprocess.run(
        [*program, *arguments], input=feed, capture_output=True, text=True, timeout=DEADLINE, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, check=False).stdout.strip()


class Window:
    """A program that runs in a window, with its output in a file."""

    def __init__(self, program, *arguments):
        environment = os.environ | {"RUST_LOG": "inbetween=warn,inbetween::frames=debug"}
        with open("log.txt", "w") as log:
            self.process = subprocess.Popen([*program, *arguments], stdout=log, stderr=log, env=environment)
        self.id = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def log(self):
        return Path("log.txt").read_text()

    def until(self, condition):
        end = time.monotonic() + DEADLINE
        while not (found := condition()):
            assert self.process.poll() is None and time.monotonic() < end, self.log()
            time.sleep(0.1)
        return found

    def until_logged(self, text):
        self.until(lambda: text in self.log())

    def until_more_frames(self, count):
        wanted = self.log().count("] frame ") + count
        self.until(lambda: self.log().count("] frame ") >= wanted)

    def focus(self, title):
        self.id = self.until(lambda: xdotool("search", "--onlyvisible", "--name", title))
        xdotool("mousemove", "--window", self.id, 5, 5, "windowfocus", "--sync", self.id)

    def click(self, x, y):
        xdotool("mousemove", "--window", self.id, x, y, "sleep", 0.3, "click", 1)

    def ended(self):
        return self.process.wait(DEADLINE)
