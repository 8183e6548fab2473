"""A small particle-filter localiser that speaks skillcheck's line protocol. It needs only Python.

It estimates the position from odometry and laser ranges, and takes the heading as known. To try a localiser of your
own, keep `main` and replace `Floor` and `update`.
"""

import json
import math
import random
import sys
from typing import Any, NamedTuple

PARTICLES = 40
SPREAD = 0.05  # m by which a particle may stray from the odometry between two fixes
HIT = 0.08  # m by which a beam's end may miss a surface
STRAY = 0.25  # m beyond which a miss counts no worse


class Belief(NamedTuple):
    """All that one history amounts to. Places are complex numbers. It is never changed, so clones can share it."""

    odometry: complex
    particles: list[complex]


class Floor(dict[tuple[int, int], float]):
    """The log-likelihood that a beam ends in each cell, worked out when it is first needed."""

    def __init__(self, described: dict[str, Any]) -> None:
        x, y, yaw = described["origin"]
        self.resolution: float = described["resolution"]
        self.width, self.height = described["size"]
        self.origin = complex(x, y)
        self.to_grid = complex(math.cos(yaw), -math.sin(yaw)) / self.resolution
        self.free = b"".join(bytes([value == 0]) * count for value, count in described["cells"])
        span = range(-math.ceil(STRAY / self.resolution), math.ceil(STRAY / self.resolution) + 1)
        self.around = sorted((math.hypot(dx, dy), dx, dy) for dx in span for dy in span)

    def is_free(self, column: int, row: int) -> bool:
        return 0 <= column < self.width and 0 <= row < self.height and self.free[row * self.width + column] == 1

    def __missing__(self, cell: tuple[int, int]) -> float:
        (column, row), kind = cell, self.is_free(*cell)
        others = (far for far, dx, dy in self.around if self.is_free(column + dx, row + dy) != kind)
        miss = min((next(others, math.inf) - 0.5) * self.resolution, STRAY)
        self[cell] = -0.5 * (miss / HIT) ** 2
        return self[cell]


def update(floor: Floor, belief: Belief | None, percept: list[Any]) -> tuple[Belief, complex]:
    """Moves the particles by the odometry, weighs them by the scan, and resamples. Gives their weighted mean too."""
    place, direction, angles, ranges, longest = percept
    odometry, heading = complex(*place), complex(*direction)
    belief = belief or Belief(odometry, [odometry] * PARTICLES)
    step, gauss, down = odometry - belief.odometry, random.gauss, math.floor
    particles = [particle + step + complex(gauss(0, SPREAD), gauss(0, SPREAD)) for particle in belief.particles]
    beams = [
        heading * complex(math.cos(angle), math.sin(angle)) * reach * floor.to_grid
        for angle, reach in zip(angles, ranges, strict=True)
        if reach < longest - STRAY
    ]
    ends = [(beam.real, beam.imag) for beam in beams]
    cells = [(particle - floor.origin) * floor.to_grid for particle in particles]
    weights = [math.exp(sum([floor[down(at.real + x), down(at.imag + y)] for x, y in ends])) + 1e-300 for at in cells]
    mean = sum(weight * particle for weight, particle in zip(weights, particles, strict=True)) / sum(weights)
    return Belief(odometry, random.choices(particles, weights, k=PARTICLES)), mean


def main() -> None:
    floor = Floor(json.loads(sys.stdin.readline())["map"])
    print(json.dumps({"protocol": 1}), flush=True)
    beliefs: dict[int, Belief | None] = {}
    for request in map(json.loads, sys.stdin):
        history = request["history"]
        match request["op"]:
            case "new":
                beliefs[history] = None
            case "clone":
                beliefs[history] = beliefs[request["from"]]
            case "drop":
                del beliefs[history]
            case "ask":
                random.seed(request["seed"])
                beliefs[history], fix = update(floor, beliefs[history], request["input"])
                print(json.dumps({"history": history, "output": [fix.real, fix.imag]}), flush=True)


if __name__ == "__main__":
    main()
