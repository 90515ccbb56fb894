from pathlib import PurePosixPath

import pytest

from minimaze.errors import MinimazeError
from minimaze.grading.student_file import choose_file, choose_files, find_student_file


def paths(names):
    return [PurePosixPath(name.strip().replace("@", "multiAgents")) for name in names.split(",")]


@pytest.mark.parametrize(
    ("student", "names"),
    [
        ("", "@.py, old_@.py, Copy of @.py, @ - Copy.py, @ (1).py, ada_@.py, @_final.py"),
        ("", "hw/@.py, old_@.py, x_@.py"),
        ("", "hw/src/@.py, old/@.py, Backup2/@.py"),
        ("", "@.py, hw/@.py, multiagents.py, multiAgent.py, multi_agents.py"),
        ("", "@ (2).py, @ (1).py, x_@.py"),
        ("", "hw/@.py, hw (1)/@.py"),
        ("", "x_@.py, @_final.py, old_@.py"),
        ("", "@_final.py, @_old.py, test_@.py"),
        ("", "starter/@.py, starter/@_old.py, starter/x_@.py"),
        ("", "test/hw/src/@.py, test/old/@.py"),
        ("", "Archive.zip/@.py, x_@.py"),
        ("", "@Final.py, @Old.py"),
        ("Wei Cai", "@.py, ai_@.py"),
        ("", "@.py.py, notes.py"),
        ("Ada Example", "ada_@.py, @.py, ada_old_@.py, bo_@.py"),
        ("Ada Example", "@_AExample.py, @.py"),
        ("exampleada", "Ada_Example_@.py, @.py"),
        ("exampleada", "AdaExample_@-1.py, @.py"),
        ("Zoë O'Test", "zoe_otest_@.py, @.py"),
        ("samplearnold", "@.py, old_@.py"),
        ("sampleamy", "@.py, my_@.py"),
        ("Old Sample", "old_sample_@.py, @.py"),
    ],
)
def test_the_first_is_graded_and_the_others_are_named(student, names):
    first, *others = paths(names)
    choice = choose_file([*others, first], student=student)
    assert choice.file == first
    assert set(choice.passed_over) == {path for path in others if "agent" in path.name.lower()}


def test_several_wanted_files_are_told_apart():
    given = paths("old_search.py, ada_search.py, search_agents.py, search_test_classes.py")
    choices = choose_files(given, ["search.py", "searchAgents.py"], "ada")
    assert [choice.note for choice in choices.values()] == [
        "Graded ada_search.py, and passed over old_search.py.",
        "",
    ]
    assert choices["searchAgents.py"].file.name == "search_agents.py"


def test_a_folder_with_no_file_or_two(tmp_path):
    for name in ("multiagentTestClasses.py", "multiagent_test_classes.py"):
        (tmp_path / name).touch()
    with pytest.raises(MinimazeError, match=r"there is no multi_agents\.py or NAME_"):
        find_student_file(tmp_path, wanted=["multi_agents.py"])
    for name in ("bo_multiAgents.py", "cy_multiAgents.py"):
        (tmp_path / name).touch()
    with pytest.raises(MinimazeError, match=r"several hand-ins.*bo_mul.*cy_mul.*--student-code"):
        find_student_file(tmp_path)
