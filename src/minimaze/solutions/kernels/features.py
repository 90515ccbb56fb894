"""The features that the network sees. Each group's names stand above the code that measures it.

All distances are through the maze. Every feature is scaled to about 0 to 1, and capped, so that
a maze larger than any in training still looks familiar.
"""

from typing import Any

from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, SPOT_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.geometry import (
    CORRIDOR,
    DEAD_END_DEPTH,
    FAR,
    MAX_PURSUIT,
    TO_JUNCTION,
    TO_PEN,
    WAYS,
    WITHIN_3,
    WITHIN_8,
    Geometry,
    cell_ahead,
)
from minimaze.solutions.kernels.jit import Array, inlined
from minimaze.solutions.kernels.measures import HORIZON, Scratch, safe_ground, summarize_dots
from minimaze.solutions.kernels.rules import POSES, Board, half_steps_from_pacman

Values = tuple[float, ...]
SLOTS = 4  # the nearest hunting ghosts, and the nearest scared ones, that are seen one by one


@inlined
def _up_to(value: float, cap: int) -> float:
    return max(-cap, min(value, cap)) / cap


@inlined
def _near(distance: float) -> float:
    """Return 1 for a distance of 0, and less for more: a step matters most when close."""
    return 2 / (2 + distance)


GAME = {
    "ghosts chase": "how keenly the ghosts have been seen to hunt",
    "ghosts flee": "how keenly scared ghosts have been seen to run",
    "ghosts": "more ghosts mean more danger, and more points for a capsule",
    "crowding": "ghosts for each open cell",
    "ways out": "the open sides of Pacman's cell",
    "in a dead end": "how deep he is in one; a single ghost can close it",
    "corridor": "the length of his corridor; two ghosts can close it",
    "to a junction": "how far he is from a choice of ways",
    "near the pen": "an eaten ghost comes back there, deadly at once",
    "far from the pen": "ghosts eaten far from it take long to return",
}


@inlined
def _game(board: Board, geometry: Geometry, style: Array, pacman: int) -> Values:
    ghosts, shape = len(board.homes) - 1, geometry.shape[pacman]
    return (
        style[0],
        style[1],
        _up_to(ghosts, 4),
        _up_to(200 * ghosts / len(geometry.spots), 12),
        shape[WAYS] / 4,
        _up_to(shape[DEAD_END_DEPTH], 6),
        _up_to(shape[CORRIDOR], 16),
        _up_to(shape[TO_JUNCTION], 8),
        _near(shape[TO_PEN]),
        _up_to(shape[TO_PEN], 24),
    )


DOTS = {
    "dots": "the work left, and so the risk left",
    "few dots": "the last few decide when the game ends",
    "tour": "the length of a spanning tree over the dots",
    "short tour": "the spanning tree's length, seen closely near the end",
    "patches": "scattered leftovers cost more than one row of dots",
    "dead-end dots": "best eaten while the ghosts are scared",
    "deepest dot": "the worst dead end that he must still enter",
    "corridor dots": "dots weighed by the length of their corridors",
    "near a dot": "draws him to the next dot",
    "to the nearest dot": "draws him to a distant dot",
    "to the farthest dot": "a tour ends best at the far end",
    "to the mean dot": "whether he is among the dots",
    "dots at hand": "dots within four steps",
    "ghosts to the dots": "how soon a ghost reaches the average dot",
}


@inlined
def _dots(summary: Any, cells: Array, distances: Array, danger: Array) -> tuple[Values, int]:
    nearest, farthest, total, at_hand, guarded = FAR, 0, 0, 0, 0
    for cell in cells:
        steps = distances[cell]
        nearest, farthest, total = min(nearest, steps), max(farthest, steps), total + steps
        at_hand += steps <= 4
        guarded += min(danger[cell], 40)
    values = (
        2 * _up_to(len(cells), 250),
        _near(len(cells)),
        2 * _up_to(summary["tour"], 300),
        _up_to(summary["tour"], 40),
        _up_to(summary["patches"], 10),
        _up_to(summary["blind"], 40),
        _up_to(summary["deepest"], 8),
        2 * _up_to(summary["risky"], 1200),
        _near(nearest),
        _up_to(nearest, 30),
        _up_to(farthest, 40),
        _up_to(total / max(1, len(cells)), 30),
        _up_to(at_hand, 10),
        guarded / max(1, len(cells)) / 40,
    )
    return values, nearest if nearest < FAR else 0


GROUND = {
    "safe cells": "the cells that he reaches before any ghost",
    "hemmed in": "how little ground he reaches before the ghosts",
    "safe reach": "how far he can run before a ghost could meet him",
    "safe junctions": "each is a chance to shake a ghost off",
    "no safe junction": "he is trapped unless a ghost turns away",
    "safe steps": "how many of his next steps are safe",
    "escapes": "how many of his next steps lead to a safe junction",
    "head start": "by how much he beats the ghosts to the best junction",
    "safe dots": "dots that he can take without risk",
    "share of dots safe": "when all dots are safe, the win is near",
    "near a safe dot": "draws him to dots that no ghost guards",
    "safe capsules": "a capsule in reach is a way out of any trap",
    "near a safe capsule": "the nearer a safe capsule, the longer he can wait",
}


@inlined
def _ground(ground: Any, dots: int) -> Values:
    return (
        _up_to(ground.cells, 80),
        _near(ground.cells),
        ground.reach / HORIZON,
        _up_to(ground.junctions, 12),
        _near(2 * ground.junctions),
        ground.steps / 3,
        ground.escapes / 3,
        _up_to(ground.margin, 12),
        _up_to(ground.dots, 40),
        ground.dots / max(1, dots),
        _near(ground.to_dot),
        _up_to(ground.capsules, 2),
        _near(ground.to_capsule),
    )


CAPSULES = {
    "capsules": "each is 200 points a ghost, and 40 moves of safety",
    "no capsule": "after the last one, nothing protects him",
    "capsule points": "capsules times ghosts",
    "near a capsule": "he waits beside one for the ghosts to come",
    "to the nearest capsule": "draws him to a distant capsule",
    "to the second capsule": "where the next hunt will be",
    "race to the capsule": "by how much he beats the ghosts to it",
    "capsule to the pen": "ghosts gather sooner at a capsule near it",
    "capsule in a dead end": "ghosts that follow him in cannot get away",
    "capsules to the pen": "how far all the capsules left lie from the pen",
    "capsule to the last dot": "whether the last fright can cover the last dots",
    "capsules together": "a second capsule close by is easily eaten too soon",
    "straggler": "the farthest ghost from the nearest capsule: the hardest to catch",
    "haul": "the ghosts that a fright from the nearest capsule would probably catch",
}


@inlined
def _capsules(
    board: Board,
    geometry: Geometry,
    ply: int,
    cells: Array,
    dots: Array,
    pacman: int,
    danger: Array,
) -> tuple[Values, int]:
    nearest, steps, second, to_pen = pacman, FAR, FAR, 0
    for cell in cells:
        to_pen += geometry.shape[cell, TO_PEN]
        second = min(second, max(steps, geometry.distance[pacman, cell]))
        if geometry.distance[pacman, cell] < steps:
            nearest, steps = cell, geometry.distance[pacman, cell]
    some, farthest_dot = min(len(cells), 1), 0
    for cell in dots[: len(dots) * some]:
        farthest_dot = max(farthest_dot, geometry.distance[nearest, cell])
    neighbour, straggler, haul, ghosts = FAR, 0, 0.0, len(board.homes) - 1
    for cell in cells:
        neighbour = (
            neighbour if cell == nearest else min(neighbour, geometry.distance[nearest, cell])
        )
    for ghost in range(1, 1 + ghosts * some):
        away = geometry.distance[
            nearest, cell_ahead(board, geometry, board.stack[ply, POSES + ghost])
        ]
        straggler, haul = max(straggler, away), haul + 1 - _up_to(away, 18)
    values = (
        _up_to(len(cells), 6),
        1.0 - some,
        2 * _up_to(len(cells) * ghosts, 24),
        some * _near(steps),
        some * _up_to(steps, 30),
        _up_to(second, 40) if len(cells) > 1 else 0.0,
        some * _up_to(danger[nearest] - steps, 12),
        some * _up_to(geometry.shape[nearest, TO_PEN], 24),
        some * _up_to(geometry.shape[nearest, DEAD_END_DEPTH], 4),
        2 * _up_to(to_pen, 120),
        _up_to(farthest_dot, 40),
        _near(neighbour),
        _up_to(straggler, 24),
        _up_to(haul, 4),
    )
    return values, nearest if some else -1


HUNTER = {
    "is there": "whether so many ghosts are hunting",
    "about to arrive": "how soon it can strike, given that it cannot turn back",
    "arrival": "the moves that it needs to reach Pacman",
    "close": "how near it is, whichever way it heads",
    "distance": "its distance to Pacman",
    "as the crow flies": "directional ghosts steer by this, and walls mislead them",
    "to his capsule": "its distance to the capsule nearest to Pacman",
    "arrival at his capsule": "the moves that it needs to reach that capsule",
    "apart": "its distance to the ghost before it; a bunch is eaten together",
    "pincer": "whether Pacman stands between it and the first ghost",
}
PREY = {
    "is there": "whether so many ghosts are scared",
    "close": "how nearly Pacman has caught it",
    "distance": "its distance to Pacman",
    "timer": "the fright that is left",
    "time to spare": "the fright left after chasing it and the nearer ones",
    "cutting it fine": "whether its fright ends about when he gets there",
    "coming": "its distance to Pacman, given that it cannot turn back",
    "apart": "its distance to the ghost before it",
    "near the pen": "eaten there, it is back at once",
    "cornered": "its depth in a dead end",
}


@inlined
def _ghosts(
    board: Board, geometry: Geometry, ply: int, pacman: int, capsule: int, scared: bool, out: Array
) -> None:
    """Describe the hunting ghosts in the order of their arrival, or the scared ones by distance."""
    rank, first, before, chase, at = -1, pacman, pacman, 0, 0
    for slot in range(SLOTS):
        rank = _next_ghost(board, geometry, ply, pacman, scared, rank)
        if rank < 0:
            return
        pose = board.stack[ply, POSES + rank % len(board.homes)]
        cell, timer = cell_ahead(board, geometry, pose), pose & TIMER_MASK
        times = geometry.arrival[cell, pose >> HEADING_SHIFT & HEADING_MASK]
        steps, apart = geometry.distance[pacman, cell], geometry.distance[before, cell]
        first, before, chase = cell if slot == 0 else first, cell, chase + apart
        if scared:
            values = (
                1.0,
                _near(steps),
                _up_to(steps, 30),
                timer / 40,
                _up_to(timer - 1.5 * chase, 30),
                _up_to(timer - steps, 8),
                _up_to(times[pacman], 30),
                _up_to(apart, 20),
                _near(geometry.shape[cell, TO_PEN]),
                _up_to(geometry.shape[cell, DEAD_END_DEPTH], 4),
            )
        else:
            around = steps + geometry.distance[pacman, first]
            values = (
                1.0,
                _near(times[pacman]),
                _up_to(times[pacman], 30),
                _near(steps),
                _up_to(steps, 30),
                _up_to(half_steps_from_pacman(board, ply, pose >> SPOT_SHIFT), 40),
                _up_to(geometry.distance[cell, capsule], 30) if capsule >= 0 else 0.0,
                _up_to(times[capsule], 30) if capsule >= 0 else 0.0,
                _up_to(apart, 20),
                geometry.distance[first, cell] / max(1, around),
            )
        at = _put(out, at, values)


@inlined
def _next_ghost(
    board: Board, geometry: Geometry, ply: int, pacman: int, scared: bool, last: int
) -> int:
    """Return the lowest rank above `last`, or -1. A rank packs a ghost's distance and number."""
    lowest, agents = -1, len(board.homes)
    for ghost in range(1, agents):
        pose = board.stack[ply, POSES + ghost]
        if (pose & TIMER_MASK > 0) == scared:
            cell, heading = cell_ahead(board, geometry, pose), pose >> HEADING_SHIFT & HEADING_MASK
            steps = (
                geometry.distance[pacman, cell]
                if scared
                else geometry.arrival[cell, heading, pacman]
            )
            rank = steps * agents + ghost
            if rank > last and (lowest < 0 or rank < lowest):
                lowest = rank
    return lowest


ROOM = {
    "junctions": "the share of the maze's cells that are junctions",
    "room nearby": "the cells within three steps: a hall, or a corridor",
    "room around": "the cells within eight steps",
    "borders": "the ways out of his safe ground, all of which the ghosts must close",
    "few borders": "whether the ghosts are enough to close them all",
    "refuge": "how long he could hide in the far end of his safe ground",
    "likely cells": "the cells that he reaches first, if the ghosts steer as the crow flies",
    "likely hemmed in": "how little of that likely ground there is",
    "likely reach": "how far he can run on it",
    "likely junctions": "the junctions on it",
    "no likely junction": "he is trapped unless a ghost turns away",
    "likely escapes": "how many of his next steps lead to one of those junctions",
    "likely head start": "by how much he beats the ghosts to the best of them",
    "likely borders": "the ways out of the likely ground",
    "near a likely dot": "draws him to dots that the ghosts will probably leave alone",
    "near a likely capsule": "a capsule that he will probably reach in time",
    "first pursuer": "how soon the first hunting ghost will probably come",
    "last pursuer": "how soon the last will; walls may hold it up for long",
    "pursuers": "how many will come, and how soon",
    "spread": "the mean distance between hunting ghosts; a bunch cannot surround him",
    "widest spread": "the longest distance between two of them",
    "bunches": "how many separate groups they hunt in",
}


@inlined
def _room(geometry: Geometry, pacman: int, safe: Any, likely: Any) -> Values:
    return (
        geometry.junction_share,
        geometry.shape[pacman, WITHIN_3] / 25,
        _up_to(geometry.shape[pacman, WITHIN_8], 100),
        _up_to(safe.borders, 16),
        _near(safe.borders),
        _up_to(safe.refuge, 24),
        _up_to(likely.cells, 80),
        _near(likely.cells),
        likely.reach / HORIZON,
        _up_to(likely.junctions, 12),
        _near(2 * likely.junctions),
        likely.escapes / 3,
        _up_to(likely.margin, 12),
        _up_to(likely.borders, 16),
        _near(likely.to_dot),
        _near(likely.to_capsule),
    )


@inlined
def _pursuers(board: Board, geometry: Geometry, ply: int, pacman: int) -> Values:
    soonest, latest, pressure = MAX_PURSUIT, 0, 0.0
    pairs = total = widest = bunches = 0
    for ghost in range(1, len(board.homes)):
        pose = board.stack[ply, POSES + ghost]
        if pose & TIMER_MASK:
            continue
        cell, alone = geometry.cell_at[pose >> SPOT_SHIFT], True
        time = int(geometry.pursuit[cell, pose >> HEADING_SHIFT & HEADING_MASK, pacman])
        soonest, latest, pressure = min(soonest, time), max(latest, time), pressure + _near(time)
        for earlier in range(1, ghost):
            other = board.stack[ply, POSES + earlier]
            if not other & TIMER_MASK:
                apart = geometry.distance[cell, geometry.cell_at[other >> SPOT_SHIFT]]
                pairs, total, widest = pairs + 1, total + apart, max(widest, apart)
                alone = alone and apart > 3
        bunches += alone
    return (
        _near(soonest),
        latest / MAX_PURSUIT,
        _up_to(pressure, 2),
        _up_to(total / max(1, pairs), 20),
        _up_to(widest, 24),
        _up_to(bunches, 4),
    )


FEATURES = GAME | GROUND | DOTS | CAPSULES
for _kind, _group in (("hunter", HUNTER), ("prey", PREY)):
    FEATURES |= {f"{_kind} {n + 1}: {k}": why for n in range(SLOTS) for k, why in _group.items()}
BASIC_FEATURES = len(FEATURES)  # a network sees either these or all
FEATURES |= ROOM
_HUNTERS = SLOTS * len(HUNTER)


@inlined
def measure(
    board: Board, geometry: Geometry, scratch: Scratch, style: Array, ply: int, out: Array
) -> tuple[int, int]:
    """Fill `out` with features. Return the length of the tour and the walk to the nearest dot."""
    pacman = geometry.cell_at[board.stack[ply, POSES] >> SPOT_SHIFT]
    summary = summarize_dots(board, geometry, scratch, ply)
    items, count = scratch.cells[summary["slot"]], summary["count"]
    dots, capsules = items[:count], items[count : count + summary["capsules"]]

    out[:] = 0
    safe = safe_ground(board, geometry, scratch, ply, pacman, geometry.arrival)
    at = _put(out, 0, _game(board, geometry, style, pacman))
    at = _put(out, at, _ground(safe, len(dots)))
    of_dots, walk = _dots(summary, dots, geometry.distance[pacman], scratch.danger)
    of_capsules, capsule = _capsules(board, geometry, ply, capsules, dots, pacman, scratch.danger)
    at = _put(out, _put(out, at, of_dots), of_capsules)
    for scared in range(2):
        _ghosts(board, geometry, ply, pacman, capsule, scared == 1, out[at + scared * _HUNTERS :])
    if len(out) > BASIC_FEATURES:
        likely = safe_ground(board, geometry, scratch, ply, pacman, geometry.pursuit)
        at = _put(out, BASIC_FEATURES, _room(geometry, pacman, safe, likely))
        _put(out, at, _pursuers(board, geometry, ply, pacman))
    return summary["tour"], walk


@inlined
def _put(out: Array, at: int, values: Values) -> int:
    for index, value in enumerate(values):
        out[at + index] = value
    return at + len(values)
