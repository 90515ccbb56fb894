import json

import pytest

from minimaze.classroom.publish.starter import kit
from minimaze.errors import MinimazeError
from minimaze.grading.student_file import code_in, find_student_file
from minimaze.pacman.courses import COURSES

WORK = "class MinimaxAgent:\n    depth = 2\n"
STARTERS = [kit(course)["multiAgents.py"] for course in COURSES.values()]
STARTERS += ["class MinimaxAgent:\n  def getAction(self, s):\n    '''Yours'''\n    raise Exception"]


def chosen(folder, files, **more):
    """Return the name of the file that `grade` takes, and its note. `@` is multiAgents."""
    for name, code in files.items():
        path = folder / name.replace("@", "multiAgents")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, "utf-8")
    path, note = find_student_file(folder, **more)
    return path.relative_to(folder).as_posix().replace("multiAgents", "@"), note


@pytest.mark.parametrize(
    ("student", "names"),
    [
        ("hw", "@.py, old_@.py, Copy of @.py, @ - Copy.py, @ (1).py, ada_@.py"),
        ("hw", "@.py, multiAgent.py, multi_agents.py, @_final.py, hw2.py, @.txt"),
        ("hw", "@ (2).py, @ (1).py, x_@.py"),
        ("hw", "x_@.py, @_final.py, old_@.py"),
        ("hw", "@_final.py, @_old.py, test_@.py, hw2.py"),
        ("hw", "@Final.py, @Old.py"),
        ("Wei Cai", "@.py, ai_@.py"),
        ("hw", "@.py.py"),
        ("Ada Example", "ada_@.py, @.py, ada_old_@.py, bo_@.py"),
        ("exampleada", "Ada_Example_@.py, @.py"),
        ("exampleada", "AdaExample_@-1.py, @.py"),
        ("Zoë O'Test", "zoe_otest_@.py, @.py"),
        ("samplearnold", "@.py, old_@.py"),
        ("sampleamy", "@.py, my_@.py"),
        ("Old Sample", "old_sample_@.py, @.py"),
    ],
)
def test_the_first_is_graded_and_the_others_are_named(student, names, tmp_path):
    first, *others = names.split(", ")
    name, note = chosen(tmp_path / student, dict.fromkeys([*others, first], WORK) | {"a.py": ""})
    assert name == first
    assert all(each.replace("@", "multiAgents") in note for each in others)


@pytest.mark.parametrize("starter", STARTERS, ids=range(len(STARTERS)))
@pytest.mark.parametrize("name", ["hw2.py", "@ (1).py", "@_final.py", "old_@.py", "mywork/@.py"])
def test_an_untouched_starter_is_not_the_work(starter, name, tmp_path):
    graded, note = chosen(tmp_path, {"@.py": starter, name: WORK})
    assert (graded, note.endswith("passed over multiAgents.py.")) == (name, True)


@pytest.mark.parametrize("name", ["hw2.ipynb", "@.txt", "@", "@.pyw"])
def test_work_in_another_kind_of_file_gets_no_0(name, tmp_path):
    cells = json.dumps({"cells": [{"cell_type": "code", "source": WORK}]})
    with pytest.raises(MinimazeError, match=r"your work seems to be in .*Save its code as"):
        chosen(tmp_path, {"@.py": STARTERS[0], name: cells if "ipynb" in name else WORK})


def test_a_notebook_gives_its_code_cells_without_magics():
    cells = [
        {"cell_type": "markdown", "source": ["x = ("]},
        {"cell_type": "code", "source": ["%%writefile a.py\n", "x = (7\n", "  % 4)\n", "!ls"]},
        {"cell_type": "code", "source": "if x:\n    %time x\ny = x"},
    ]
    names = {}
    exec(code_in("a.ipynb", json.dumps({"cells": cells}).encode()), names)
    assert names["y"] == 3
    assert code_in("a.ipynb", b"[1]") == code_in("a.ipynb", b"{") == ""


def test_several_wanted_files_are_told_apart(tmp_path):
    files = dict.fromkeys(["old_search.py", "ada_search.py", "search_agents.py"], "x = 1")
    files["search_test_classes.py"] = "x = 1"
    assert chosen(tmp_path, files, wanted=["search.py", "searchAgents.py"]) == (
        "ada_search.py",
        "Graded ada_search.py, and passed over old_search.py.",
    )


def test_a_folder_with_no_file_or_two(tmp_path):
    engine = dict.fromkeys(["multiagentTestClasses.py", "multiagent_test_classes.py"], "x = 1")
    with pytest.raises(MinimazeError, match=r"there is no multi_agents\.py or NAME_"):
        chosen(tmp_path, engine, wanted=["multi_agents.py"])
    with pytest.raises(MinimazeError, match=r"several hand-ins.*bo_mul.*cy_mul.*--student-code"):
        chosen(tmp_path, {"bo_@.py": WORK, "cy_@.py": WORK})
