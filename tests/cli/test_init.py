import subprocess
import sys

import pytest
from grading import folders

from minimaze.cli import main


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


def test_the_kit_plays_grades_and_remembers_its_course(tmp_path):
    kit = tmp_path / "hw 4 é"
    assert main(["init", str(kit), "--course", "berkeley"]) == 0
    assert (
        "Win Rate:"
        in python(kit, "pacman.py", "-p", "ReflexAgent", "-l", "testClassic", "-q").stdout
    )
    graded = python(kit, "autograder.py", "-q", "q3").stdout
    assert "Diagnosis (stub)" in graded
    assert "Question q3: 0/5" in graded
    script = "import layout, pacman, multiAgents; print(pacman.GameState.__module__)"
    assert python(kit, "-c", script).stdout == "minimaze.course.state\n"


def test_an_editor_can_check_the_course_api(tmp_path):
    pytest.importorskip("mypy")
    main(["init", str(tmp_path)])
    (tmp_path / "slip.py").write_text("import pacman, util\npacman.GameState().getFod()\nutil.Stak")
    errors = python(tmp_path, "-m", "mypy", "multiAgents.py", "slip.py").stdout.splitlines()
    assert [line.split(":")[0] for line in errors[:-1]] == ["slip.py", "slip.py"]
    assert 'maybe "getFood"' in errors[0]


def test_nothing_is_overwritten(tmp_path, capsys):
    for name in ("multiAgents.py", "pacman.py"):
        (tmp_path / name).write_text("mine")
    main(["init", str(tmp_path)])
    assert [(tmp_path / name).read_text() for name in ("multiAgents.py", "pacman.py")] == [
        "mine"
    ] * 2
    assert "--adopt" in capsys.readouterr().out


def test_adopting_moves_only_the_engine(tmp_path):
    folders.write_tests(tmp_path, "berkeley")
    for name in ("pacman.py", "game.py", "testParser.py", "search.py", "ada_multiAgents.py"):
        (tmp_path / name).write_text(f"print '{name}'")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for _ in range(2):
        assert main(["init", str(tmp_path), "--adopt"]) == 0
    moved = {path.name: path for path in tmp_path.glob("old_engine*/*.py")}
    assert set(moved) == {"pacman.py", "game.py", "testParser.py"}
    assert all(moved.get(path.name, path).read_bytes() == text for path, text in before.items())
    assert '"--course", "berkeley"' in (tmp_path / "autograder.py").read_text()
    assert not (tmp_path / "multiAgents.py").exists()
    assert main(["init", str(tmp_path / "search.py")]) == 2


def test_adopting_names_the_ghosts_that_were_added_to_the_old_engine(tmp_path, capsys):
    (tmp_path / "ghostAgents.py").write_text("class RandomGhost: ...\nclass ShyGhost: ...\n")
    main(["init", str(tmp_path), "--adopt"])
    assert "To go on using ShyGhost, copy" in capsys.readouterr().out


def test_the_launcher_leaves_the_course_to_an_assignments_file(minimaze, tmp_path):
    minimaze("init")
    minimaze("assignment", "init", "--course", "berkeley")
    done = subprocess.run(
        [sys.executable, "autograder.py", "-q", "q3"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "cut when v > beta" in done.stdout
