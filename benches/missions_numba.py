"""Two missions written for Numba, as peers of the sampler.

`missions_numba.py localize|search RUNS` prints the share of runs that succeed, and the seconds that they took
without compilation.
"""

import math
import sys
import time

from numba import njit, prange
from numpy import random

# The constants of examples/missions/biohazard_search.pars and of the library.
CYCLE, TOP_SPEED, TURN_RATE, ROBOT_RADIUS = 0.25, 0.5, 1.5, 0.25
MOTION_NOISE, LASER_NOISE, LASER_RANGE = 0.03, 0.01, 8.0
ROOM, BUCKET_RADIUS, NEAR, LIMIT = 10.0, 0.15, 1.0, 60.0
HALF_VIEW, DETECTION_PEAK, DETECTION_RANGE = math.radians(39.6 / 2), 0.95, 5.0
WANDER_SPHERE, TOWARD_SPHERE, MARGIN, PERSISTENCE = 1.5, 2.2, 0.3, 10


@njit(fastmath=True)
def localize() -> bool:
    """Drives to (4, 3) on an estimate that moves from odometry to the true position."""
    px = py = qx = qy = 0.0
    trust = 1.0
    for _ in range(200):
        vx = 0.5 * (4.0 - ((1 - trust) * px + trust * qx))
        vy = 0.5 * (3.0 - ((1 - trust) * py + trust * qy))
        px += (vx + 0.4 * random.standard_normal()) * 0.1
        py += (vy + 0.4 * random.standard_normal()) * 0.1
        qx, qy, trust = qx + vx * 0.1, qy + vy * 0.1, trust * 0.99
    return math.hypot(px - 4.0, py - 3.0) <= 0.15


@njit(fastmath=True)
def push(at: float, sphere: float) -> float:
    """The avoidance of the nearer wall along one axis."""
    wall = (ROOM if at > ROOM / 2 else 0.0) - at + LASER_NOISE * random.standard_normal()
    gap = abs(wall) - ROBOT_RADIUS
    return -math.copysign(min(max((sphere - gap) / (sphere - MARGIN), 0.0), 1.0) + 100 * max(MARGIN - gap, 0.0), wall)


@njit(fastmath=True)
def to_wall(at: float, direction: float) -> float:
    return (ROOM - at if direction > 0 else at) / max(abs(direction), 1e-9)


@njit(fastmath=True)
def search() -> bool:
    """Wanders until the camera sees the bucket, then drives up to it. Odometry plays no part, so it is left out."""
    tx, ty = random.uniform(BUCKET_RADIUS, ROOM - BUCKET_RADIUS), random.uniform(BUCKET_RADIUS, ROOM - BUCKET_RADIUS)
    x, y, hx, hy = 5.0, 1.0, 0.0, 1.0
    wx, wy, held, approaching = 0.0, 0.0, 0, False
    for _ in range(round(LIMIT / CYCLE) + 1):
        if min(x, y, ROOM - x, ROOM - y) <= ROBOT_RADIUS:
            return False
        dx, dy = tx - x, ty - y
        distance = math.sqrt(dx * dx + dy * dy)
        in_view = hx * dx + hy * dy >= distance * math.cos(HALF_VIEW)
        seen = in_view and random.random() < DETECTION_PEAK * math.exp(-(distance**2) / (2 * DETECTION_RANGE**2))
        # After a missed frame, the range comes before `NotDetected` has acted, and `Near` wins.
        if (seen or (approaching and in_view)) and distance <= NEAR:
            return True
        approaching = seen
        if seen:
            vx, vy, held = dx / distance + push(x, TOWARD_SPHERE), dy / distance + push(y, TOWARD_SPHERE), 0
        else:
            if held == 0:
                angle = random.uniform(0.0, 2 * math.pi)
                wx, wy, held = math.cos(angle), math.sin(angle), PERSISTENCE
            held -= 1
            probe = min(max(min(to_wall(x, hx), to_wall(y, hy), LASER_RANGE) / WANDER_SPHERE - 1, 0.0), 1.0)
            vx = 0.8 * wx + 0.5 * push(x, WANDER_SPHERE) + 0.8 * probe * hx
            vy = 0.8 * wy + 0.5 * push(y, WANDER_SPHERE) + 0.8 * probe * hy
        length = math.sqrt(vx * vx + vy * vy)
        cos = min(max((hx * vx + hy * vy) / length, math.cos(TURN_RATE * CYCLE)), 1.0)
        sin = math.copysign(math.sqrt(1 - cos * cos), hx * vy - hy * vx)
        hx, hy = hx * cos - hy * sin, hx * sin + hy * cos
        speed = TOP_SPEED * min(max((vx * hx + vy * hy) / max(1.0, length), 0.0), 1.0)
        x += (speed * hx + MOTION_NOISE * random.standard_normal()) * CYCLE
        y += (speed * hy + MOTION_NOISE * random.standard_normal()) * CYCLE
    return False


@njit(parallel=True)
def share(is_search: bool, runs: int) -> float:
    successes = 0
    for _ in prange(runs):  # type: ignore[no-untyped-call, attr-defined, unused-ignore]
        successes += search() if is_search else localize()
    return successes / runs


def main() -> None:
    is_search, runs = {"localize": False, "search": True}[sys.argv[1]], int(sys.argv[2])
    share(is_search, 10)
    start = time.perf_counter()
    print(share(is_search, runs), time.perf_counter() - start)


if __name__ == "__main__":
    main()
