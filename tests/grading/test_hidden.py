import pytest
from grading.folders import write_tests

from minimaze.errors import MinimazeError
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.hidden import hidden_files, visible_files


@pytest.fixture
def tests(tmp_path):
    return write_tests(tmp_path)


def add(path, line):
    path.write_text(f"{path.read_text()}{line}\n")


def test_a_test_has_its_questions_visibility_unless_it_states_its_own(tests):
    add(tests / "q1/CONFIG", 'visibility: "After due date"')
    add(tests / "q1/tree.test", 'visibility: "visible"')
    first, second = Folder(tests).suite(None).questions
    assert [case.visibility for case in first.cases] == ["after_due_date", "visible"]
    assert (first.visibility, second.visibility) == ("after_due_date", "visible")
    assert [path.name for path in hidden_files(tests)] == ["game.solution", "game.test"]


def test_the_folder_s_own_config_hides_every_question_that_does_not_say(tests):
    add(tests / "CONFIG", 'visibility: "after_published"')
    add(tests / "q2/CONFIG", 'visibility: "visible"')
    questions = Folder(tests).suite(None).questions
    assert [each.cases[0].visibility for each in questions] == ["after_published", "visible"]
    assert {path.parent.name for path in hidden_files(tests)} == {"q1"}


def test_a_question_with_only_hidden_tests_is_left_out_whole(tests, tmp_path):
    add(tests / "q1/tree.test", 'visibility: "hidden"')
    add(tests / "q1/game.test", 'visibility: "after_published"')
    add(tests / "q2/CONFIG", 'depends: "q1"')
    files = visible_files(tests)
    assert sorted(files) == ["CONFIG", "q2/CONFIG", "q2/play.solution", "q2/play.test"]
    assert files["CONFIG"] == b'order: "q2"\n'
    assert b"q1" not in files["q2/CONFIG"]


def test_a_misspelt_visibility_never_shows_a_test(tests):
    add(tests / "q1/tree.test", 'visibility: "hiden"')
    with pytest.raises(MinimazeError, match=r"tree.test, line \d+: visibility is 'hiden'"):
        visible_files(tests)
