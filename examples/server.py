"""A whole game in another process: click the board to walk to the coins.

    python3 examples/server.py inbetween

It starts the command that it is given, reads a line of input for each tick, and answers with a line of feed.
"""

import json
import random
import subprocess
import sys
from contextlib import suppress
from typing import Any

Line = dict[str, Any]
EDGE = 4

OPENING: Line = {
    "spawn": [
        {"camera": {}, "position": [0, 10, 10], "look_at": [0, 0, 0]},
        {"name": "board", "mesh": "cube", "tint": "#78a860", "scale": [9, 0.4, 9], "position": [0, -0.7, 0]},
        {"name": "pawn", "mesh": "cone", "tint": "#e03020"},
        {"name": "coin", "mesh": "sphere", "tint": "#ffd040", "scale": 0.5, "position": [2, 0, -2]},
        {"name": "score", "hud": {"text": "Click the board", "anchor": "top", "offset": [0, 20], "font_size": 32}},
    ]
}


class Game:
    def __init__(self) -> None:
        self.pawn = [0, 0, 0]
        self.goal = [0, 0, 0]
        self.coin = [2, 0, -2]
        self.score = 0

    def tick(self, read: Line) -> Line:
        if read["tick"] == 1:
            return OPENING
        for click in read.get("clicks", []):
            if click["node"] == "coin":
                self.goal = self.coin
            elif click["node"] == "board":
                self.goal = [max(-EDGE, min(EDGE, round(click["position"][axis]))) * (axis != 1) for axis in range(3)]
        self.pawn = [at + (goal > at) - (goal < at) for at, goal in zip(self.pawn, self.goal, strict=True)]
        answer: Line = {"set": {"pawn": {"position": self.pawn}}}
        if self.pawn == self.coin:
            self.coin = [random.randint(-EDGE, EDGE), 0, random.randint(-EDGE, EDGE)]
            self.score += 1
            answer["set"]["score"] = {"hud": {"text": f"Coins: {self.score}"}}
            answer["teleport"] = {"coin": {"position": self.coin}}
        return answer


def main() -> int:
    command = [*(sys.argv[1:] or ["inbetween"]), "--tick-ms", "300", "--input-out", "-", "--feed", "-"]
    viewer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    assert viewer.stdin and viewer.stdout
    game = Game()
    # The window can close between a line and its answer.
    with suppress(BrokenPipeError, KeyboardInterrupt), viewer.stdin:
        for line in viewer.stdout:
            print(json.dumps(game.tick(json.loads(line))), file=viewer.stdin, flush=True)
    return viewer.wait()


if __name__ == "__main__":
    sys.exit(main())
