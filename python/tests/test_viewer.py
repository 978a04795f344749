"""The viewer's methods, and how it starts and ends."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import inbetween
import pytest
from conftest import FLAT, ROOT, at, darkroom, frames, place, python
from PIL import Image

LOOP = """
import inbetween
with inbetween.Viewer(size="64x48", quality="low", **eval(sys.argv[1])) as view:
    for step in range(int(sys.argv[2])):
        view.points("p", [[step % 2, 0], [0, 1]])
        view.tick()
        print(view._process._child.pid, flush=True)
    print("the loop is over", flush=True)
print("after")
"""


def start_loop(flags, steps, **options):
    """Gives the script once it has made four ticks, and its viewer's process id."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    script = subprocess.Popen(python(LOOP, repr(flags), str(steps)), **pipes | options)
    (pid,) = {int(script.stdout.readline()) for _ in range(4)}
    return script, pid


def assert_gone(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def press_escape(pid):
    window = subprocess.check_output(["xdotool", "search", "--sync", "--onlyvisible", "--pid", str(pid)], text=True)
    subprocess.run(["xdotool", "windowfocus", "--sync", window.split()[0], "key", "Escape"], check=True)


def test_each_method_says_its_part_of_a_line():
    with darkroom() as view:
        view.material("red", color="#ff0000", unlit=True)
        view.spawn("arm")
        view.set("hand", parent="arm", position=[2, 0, 0], mesh="cube")
        view.set("hand", material="red")
        view.set("pair", copies=2, each=FLAT)
        view.arrays("pair", position=[[-5, 0], [5, 5]], tint=[[0, 255, 0]] * 2, visible=[True, False], scale=[1, 1])
        view.tick()
        view.turn("arm", 360)
        view.tick()
        view.reparent("hand", None)
        view.teleport("hand", position=[0, 3, 0])
        view.despawn("arm", "pair")
        view.tick()
        view.environment(background="#0000ff")
        view.tick()
        view.tick()
    shown = frames()
    assert [place(frame, (255, 0, 0)) for frame in shown[:5]] == [at(2, 0), at(-2, 0), at(2, 0), at(2, 0), at(0, 3)]
    assert (place(shown[3], (0, 255, 0)), place(shown[4], (0, 255, 0))) == (at(-5, 0), None)
    assert shown[6][0, 0].tolist() == [0, 0, 255]


def test_a_tick_gives_its_input_in_the_callers_terms():
    lines = [{"pressed": ["Space"]}, {"clicks": [{"screen": [480 + 120, 360 - 60]}]}]
    Path("input.jsonl").write_text("\n".join(map(json.dumps, lines)))
    seen = []
    with darkroom(record=None, check=True, input="input.jsonl") as view:
        for _ in range(3):
            view.points("p", [[0, 0], [2, 1]], ids=["first", "second"], size=1, **FLAT)
            seen.append(view.tick())
    assert [tick["pressed"] for tick in seen] == [[], ["Space"], []]
    click = seen[2]["clicks"][0]
    assert (click["id"], click["position"]) == ("second", pytest.approx([2, 1, 0.5], abs=1e-3))


def test_an_error_is_raised_at_the_next_call_and_leaves_no_file():
    with pytest.raises(inbetween.Error, match="put.lamp.light.colour: unknown key"), darkroom(record="a.gif") as view:
        view.set("lamp", light={"colour": "#ffffff"})
        view.tick()
        view.set("lamp")
        pytest.fail("the error came late")
    with pytest.raises(inbetween.Error, match="no-such-flag"):
        darkroom(no_such_flag=1)
    with pytest.raises(inbetween.Error, match="unknown"), darkroom(record="a.gif") as view:
        view.tick()
        view.camera("nobody")
        view.tick()
    assert os.listdir() == ["scene.toml"]


def test_an_exception_leaves_no_process_and_the_old_file():
    Path("a.gif").write_text("old")
    with pytest.raises(ZeroDivisionError), darkroom(record="a.gif") as view:
        for step in range(5, -1, -1):
            view.points("p", [[1 / step, 0]], **FLAT)
            view.tick()
    assert_gone(view._process._child.pid)
    assert (sorted(os.listdir()), Path("a.gif").read_text()) == (["a.gif", "scene.toml"], "old")


@pytest.mark.parametrize("interrupt", [os.kill, os.killpg])
def test_ctrl_c_leaves_no_process_and_no_file(interrupt):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    script, viewer = start_loop({"record": "a.mp4"}, 10**6, start_new_session=True, preexec_fn=as_in_a_terminal)
    interrupt(script.pid, signal.SIGINT)
    assert script.communicate()[1].rstrip().endswith("KeyboardInterrupt")
    assert_gone(viewer)
    assert os.listdir() == ["scene.toml"]


def test_killing_python_keeps_the_old_film():
    Path("a.gif").write_text("old")
    script, viewer = start_loop({"record": "a.gif"}, 10**6)
    ended = os.pidfd_open(viewer)
    script.kill()
    script.wait()
    assert select.select([ended], [], [], 60)[0]
    assert (sorted(os.listdir()), Path("a.gif").read_text()) == (["a.gif", "scene.toml"], "old")


def test_a_failed_run_keeps_the_old_film_where_no_signal_can_be_sent(monkeypatch):
    def with_no_console(number):
        if number == signal.SIGTERM:
            raise OSError("the handle is invalid")
        send_signal(number)

    Path("a.gif").write_text("old")
    with pytest.raises(ZeroDivisionError), darkroom(record="a.gif") as view:
        send_signal = view._process._child.send_signal
        monkeypatch.setattr(view._process._child, "send_signal", with_no_console)
        for step in range(5, -1, -1):
            view.points("p", [[1 / step, 0]], **FLAT)
            view.tick()
    assert (sorted(os.listdir()), Path("a.gif").read_text()) == (["a.gif", "scene.toml"], "old")


def test_a_forked_pool_holds_up_nothing():
    code = """
import multiprocessing, os, inbetween
with inbetween.Viewer(size="32x24", quality="low", record="a.gif", fps=10) as view:
    if os.fork() == 0:
        sys.exit()
    os.wait()
    pool = multiprocessing.get_context("fork").Pool(2)
    for x in pool.map(abs, range(4)):
        view.points("p", [[x, 0], [0, 1]])
        view.tick()
pool.terminate()
"""
    subprocess.run(python(code), check=True, timeout=120)
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 3


def test_other_output_is_never_taken_for_the_error(capfd):
    Path("a.luau").write_text('function init() print("error: harmless") print("and more") end')
    with pytest.raises(inbetween.Error) as raised, darkroom(script="a.luau") as view:
        view.tick()
        view.camera("nobody")
        view.tick()
    assert "nobody" in str(raised.value) and "harmless" not in str(raised.value)
    assert "error: harmless\nand more\n" in capfd.readouterr().err


def test_closing_the_window_ends_the_loop_quietly():
    script, viewer = start_loop({}, 10**6)
    press_escape(viewer)
    said, complaints = script.communicate()
    assert (script.returncode, said.splitlines()[-1]) == (0, "after")
    assert "over" not in said and "Traceback" not in complaints


def test_the_window_outlives_the_loop():
    script, viewer = start_loop({}, 4)
    assert script.stdout.readline() == "the loop is over\n"
    with pytest.raises(subprocess.TimeoutExpired):
        script.wait(1)
    press_escape(viewer)
    assert (script.communicate()[0], script.returncode) == ("after\n", 0)


def test_a_recording_shows_progress_on_a_terminal():
    reader, terminal = pty.openpty()
    script, _ = start_loop({"record": "a.gif"}, 4, stderr=terminal)
    assert script.wait() == 0
    assert b"recording a.gif: 4 ticks" in os.read(reader, 4096)


def test_a_recording_displays_itself_in_a_notebook(monkeypatch):
    shown = []
    kernel, display = SimpleNamespace(kernel=None), SimpleNamespace(display=shown.append)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: kernel, display=display))
    with darkroom(record="-a b.gif") as view:
        view.tick()
        view.tick()
    assert shown[0]._repr_html_().startswith('<img src="data:image/gif;base64,R0lGODlh')


LISTING = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[0]


@pytest.mark.parametrize("name", ["agents.py", "galaxy.py", "the manual"])
def test_an_example_records(name):
    code = LISTING if name == "the manual" else (ROOT / "examples" / name).read_text()
    briefly = "record='a.gif', size='64x36', quality='low', duration=0.2, fps=10"
    shorten = f"import inbetween; V = v.Viewer; inbetween.Viewer = lambda **flags: V(**flags | dict({briefly}))\n"
    subprocess.run(python(shorten + code), check=True)
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 2
