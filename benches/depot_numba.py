"""The depot mission of `missions.rs` written for Numba, as a peer of the sampler.

`depot_numba.py DEPOT.pgm RUNS` prints the share of runs that succeed, and the seconds that they took on two threads
without compilation and without the map's tables. It reads the map by the sampler's methods. Unlike the sampler, it
knows that nothing pushes the robot when the nearest obstacle is far, and skips that work.
"""

import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit
from numpy.typing import NDArray

# The constants of examples/missions/lab.pars and of the library.
CYCLE, TOP_SPEED, TURN_RATE, ROBOT_RADIUS = 0.25, 0.5, 1.5, 0.25
MOTION_NOISE, ODOMETRY_NOISE, GAIN_DECAY = 0.03, 0.05, 0.99
SPHERE, MARGIN, WAYPOINT_RADIUS, SLOWING_RADIUS, RADIUS = 0.6, 0.1, 0.2, 0.5, 0.5
ROUTE = np.array([[13, 4.35], [16.9, 4.35], [16.9, 6.9], [22.5, 6.9], [22.5, 9], [28, 9]])
LIMIT, CELL, THREADS = 70.0, 0.05, 2

Corners = NDArray[np.float32]
Room = NDArray[np.uint8]


def tables(image: Path) -> tuple[Corners, Room]:
    """The signed distance at each corner of a cell, and each cell's king's moves to an obstacle, with a ring."""
    content = image.read_bytes()
    width, height = map(int, content.split()[1:3])
    grey = np.frombuffer(content[-width * height :], np.uint8).reshape(height, width)[::-1]
    free = np.pad(1 - grey / 255 <= 0.25, 1)
    touches = [cells[1:, 1:] | cells[1:, :-1] | cells[:-1, 1:] | cells[:-1, :-1] for cells in (~free, free)]
    room, inner = np.zeros(free.shape, np.uint8), free
    while inner.any():
        room += inner
        rows = inner[1:-1] & inner[2:] & inner[:-2]
        inner = np.pad(rows[:, 1:-1] & rows[:, 2:] & rows[:, :-2], 1)
    return (CELL * (distances(touches[0]) - distances(touches[1]))).astype(np.float32), room


def distances(targets: NDArray[np.bool_]) -> NDArray[np.float64]:
    squares = np.where(targets, 0.0, np.inf)
    for _ in range(2):
        steps = np.arange(len(squares))[:, None]
        squares = np.array([(squares + (steps - at) ** 2).min(axis=0) for at in range(len(squares))]).T
    return np.sqrt(squares)


@njit(fastmath=True, inline="always")
def surface(corners: Corners, x: float, y: float) -> tuple[float, float, float]:
    """The clearance and its slopes."""
    x = min(max(x / CELL, 0.0), corners.shape[1] - 1.001)
    y = min(max(y / CELL, 0.0), corners.shape[0] - 1.001)
    column, row = int(x), int(y)
    a, b, c, d = corners[row, column], corners[row, column + 1], corners[row + 1, column], corners[row + 1, column + 1]
    low, high = a + (x - column) * (b - a), c + (x - column) * (d - c)
    return low + (y - row) * (high - low), b - a + (y - row) * (d - c - b + a), high - low


@njit(fastmath=True, error_model="numpy", inline="always")
def beam(room: Room, x: float, y: float, dx: float, dy: float, limit: float) -> float:
    x, y, dx, dy = x / CELL + 1, y / CELL + 1, dx / CELL + 1e-30, dy / CELL + 1e-30
    gone, per_x, per_y = 0.0, 1 / dx, 1 / dy
    while gone < limit:
        column = min(max(int(x + gone * dx), 0), room.shape[1] - 1)
        row = min(max(int(y + gone * dy), 0), room.shape[0] - 1)
        half = room[row, column] - 0.4999999
        if half < 0:
            return gone
        edge_x, edge_y = column + 0.5 + math.copysign(half, dx), row + 0.5 + math.copysign(half, dy)
        gone = min((edge_x - x) * per_x, (edge_y - y) * per_y)
    return limit


@njit(fastmath=True, inline="always")
def strength(distance: float) -> float:
    gap = distance - ROBOT_RADIUS
    return min(max((SPHERE - gap) / (SPHERE - MARGIN), 0.0), 1.0) + 100 * max(MARGIN - gap, 0.0)


@njit(fastmath=True, error_model="numpy")
def drive(corners: Corners, room: Room, chance: np.random.Generator) -> bool:
    """Follows the route on an estimate that moves from odometry to the true position."""
    x, y, hx, hy, qx, qy, gain, leg = 2.0, 2.0, 1.0, 0.0, 2.0, 2.0, 1.0, 0
    for _ in range(round(LIMIT / CYCLE) + 1):
        if surface(corners, x, y)[0] <= ROBOT_RADIUS:
            return False
        ex, ey = x + gain * (qx - x), y + gain * (qy - y)
        if (ROUTE[leg, 0] - ex) ** 2 + (ROUTE[leg, 1] - ey) ** 2 <= WAYPOINT_RADIUS**2:
            if leg == len(ROUTE) - 1:
                return bool((ROUTE[leg, 0] - x) ** 2 + (ROUTE[leg, 1] - y) ** 2 <= RADIUS**2)
            leg += 1
        vx, vy = ROUTE[leg, 0] - ex, ROUTE[leg, 1] - ey
        scale = 1 / max(SLOWING_RADIUS, math.sqrt(vx * vx + vy * vy))
        vx, vy = vx * scale, vy * scale
        nearest, ax, ay = surface(corners, ex, ey)
        if nearest < ROBOT_RADIUS + SPHERE:
            scale = 1 / math.sqrt(ax * ax + ay * ay + 1e-30)
            ax, ay = ax * scale, ay * scale
            push = strength(nearest) - strength(beam(room, ex, ey, ax, ay, ROBOT_RADIUS + SPHERE))
            vx, vy = vx + push * ax, vy + push * ay
        scale = 1 / math.sqrt(vx * vx + vy * vy + 1e-30)
        cos = (hx * vx + hy * vy) * scale
        if cos >= math.cos(TURN_RATE * CYCLE):
            hx, hy = vx * scale, vy * scale
        else:
            cos, sin = math.cos(TURN_RATE * CYCLE), math.copysign(math.sin(TURN_RATE * CYCLE), hx * vy - hy * vx)
            hx, hy = hx * cos - hy * sin, hx * sin + hy * cos
        speed = TOP_SPEED * min(max((vx * hx + vy * hy) * min(1.0, scale), 0.0), 1.0)
        ux = speed * hx + MOTION_NOISE * chance.standard_normal()
        uy = speed * hy + MOTION_NOISE * chance.standard_normal()
        x, y, gain = x + ux * CYCLE, y + uy * CYCLE, gain * GAIN_DECAY
        qx += (ux + ODOMETRY_NOISE * chance.standard_normal()) * CYCLE
        qy += (uy + ODOMETRY_NOISE * chance.standard_normal()) * CYCLE
    return False


@njit(nogil=True)
def successes(corners: Corners, room: Room, chance: np.random.Generator, runs: int) -> int:
    count = 0
    for _ in range(runs):
        count += drive(corners, room, chance)
    return count


def main() -> None:
    (corners, room), runs = tables(Path(sys.argv[1])), int(sys.argv[2]) // THREADS
    # These draw normal numbers faster than Numba's own generator does.
    chances = [np.random.Generator(np.random.SFC64(seed)) for seed in range(THREADS)]
    successes(corners, room, chances[0], 10)
    start = time.perf_counter()
    with ThreadPoolExecutor(THREADS) as pool:
        total = sum(pool.map(lambda chance: successes(corners, room, chance, runs), chances))
    print(total / (runs * THREADS), time.perf_counter() - start)


if __name__ == "__main__":
    main()
