import inspect
import random
from pathlib import Path

import pytest
from grading import students

import minimaze
from minimaze.classroom.marks import similarity
from minimaze.classroom.marks.record import Store
from minimaze.classroom.marks.similarity import MOST_LISTED, OUR_SOURCE
from minimaze.search import algorithms, solver


def hand_in(student, code, **helpers):
    files = {"multiAgents": code} | helpers
    return student, {f"{name}.py": text.encode() for name, text in files.items()}


@pytest.fixture(scope="module")
def close_matches(tmp_path_factory):
    def run(hand_ins, starters=(), given=()):
        codes = [(name, similarity.own_code("multiAgents.py", f, given)) for name, f in hand_ins]
        return similarity.close_matches(codes, starters, store)

    store = Store(tmp_path_factory.mktemp("grades"))
    store.folder.mkdir()
    return run


def made_up(seed, lines=25):
    """Code that shares nothing with another seed's."""
    rng = random.Random(seed)
    return "".join(f"x = y[{rng.random()}] + {rng.randrange(999)}\n" for _ in range(lines))


def test_what_every_student_was_given_is_no_match(close_matches):
    prose = "".join(
        f'def f():\n    """{made_up(n)}"""\n    "*** YOUR CODE HERE ***"\n' for n in (1, 2)
    )
    starter, engine = made_up(3), made_up(4)
    hand_ins = [
        hand_in(
            name, prose + starter + made_up(name, lines), eightpuzzle=engine, ghost_agents=engine
        )
        for name, lines in (("a", 6), ("b", 6), ("c", 0))
    ]
    assert close_matches(hand_ins, [starter.encode()], {"eightpuzzle.py"}) == []
    assert close_matches(hand_ins)


def test_the_instructor_s_solution_is_no_starter(close_matches):
    hand_ins = [hand_in(f"s{number}", made_up(max(number, 1))) for number in range(5)]
    assert close_matches(hand_ins, [made_up(1).encode()]) == [("s0", "s1", 1), ("s1", "s0", 1)]


def test_each_of_our_sources_is_still_there():
    assert all(any(Path(minimaze.__file__).parent.glob(each)) for each in OUR_SOURCE)


def test_copies_are_found_in_a_crowd_and_in_our_source(close_matches):
    code = students.right()
    hand_ins = [hand_in(f"s{number}", made_up(number)) for number in range(40)]
    hand_ins += [hand_in(f"same{number}", made_up("same")) for number in range(20)]
    hand_ins += [
        hand_in("a", code),
        hand_in("b", "", mine=code.replace("state", "node") + made_up(0, 9)),
    ]
    hand_ins += [hand_in(m.__name__, inspect.getsource(m)) for m in (algorithms, solver)]
    found = [match[:2] for match in close_matches(hand_ins)]
    assert {("a", "b"), ("b", "a"), (solver.__name__, "minimaze/search/solver.py")} < set(found)
    assert sum(student.startswith("same") for student, _ in found) == 20 * MOST_LISTED
    assert not any(student[1:].isdecimal() for student, _ in found)
