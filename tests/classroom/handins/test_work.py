"""Which of a student's files is graded, and when there is no mark."""

from pathlib import Path

import pytest
from classroom.handins.classes import STARTER, beside, code, notebook, read, zipped

from minimaze.classroom.handins import work
from minimaze.classroom.handins.questions import read_answers
from minimaze.errors import MinimazeError
from minimaze.grading.student_file import Expected

LINK = '<a href="https://example.org/ada/hw2">here</a>'
FIRST_STARTER = Path(__file__).with_name("starter-1.0.txt").read_text("utf-8")


def attempts(*uploads):
    """Return Ada's attempts on Blackboard, one a day."""
    return {
        f"HW_ada_attempt_2026-10-0{day}-12-00-00_{name}": content
        for day, files in enumerate(uploads, start=1)
        for name, content in files.items()
    }


@pytest.mark.parametrize("starter", [STARTER, FIRST_STARTER, ""], ids=["1.1", "1.0", "empty"])
@pytest.mark.parametrize(
    "name", ["hw2.py", "hw2.ipynb", "@ (1).py", "@_final.py", "mywork/@.py", "old_@.py"]
)
def test_an_untouched_starter_is_never_the_work(starter, name):
    right = notebook(code(7)) if name.endswith("ipynb") else 7
    result = read({"ada/@.py": starter, f"ada/{name}": right, "bo/@.py": starter})
    assert (result.marks, result.questions) == ({"ada": 7, "bo": 0}, [])


def test_the_course_s_own_starter_and_files_are_known(tmp_path):
    starter = "def depthFirstSearch(problem):\n    return []\n"
    (tmp_path / "search.py").write_text(starter)
    (tmp_path / "eightpuzzle.py").write_text("")
    files = {"ada/search.py": starter, "ada/mine.py": starter + code(7)}
    files |= {"bo/search.py": starter, "bo/eightpuzzle.py": "def solve(): ..."}
    (tmp_path / "demo.py").write_text(starter + code(1))
    files |= {"bo/q1/a.test": 'class: "EvalAgentTest"'}
    files |= {"cy/search.py": starter, "cy/demo.py": starter + code(1)}
    marks = read(files, expected=Expected.of(["search.py"], tmp_path)).marks
    assert marks == {"ada": 7, "bo": 0, "cy": None}


@pytest.mark.parametrize(
    ("uploads", "mark"),
    [
        ([{"@.py": STARTER}, {"hw2.py": 7}], 7),
        ([{"@.py": 0}, {"hw2.py": 7}], None),
        ([{"@.py": 0}, {"@.txt": 7}], 7),
        ([{"@.py": 9}, {"@.py": 7}], 7),
        ([{"hw2.py": 9}, {"hw2.py": 7}], 7),
        ([{"@.py": 7}, {"@.py": STARTER}], 7),
        ([{"@.py": 7}, {"old_@.py": 5, "@_notes.py": "", "part.py": 5}], 7),
        ([{"@.py": 5, "old_@.py": 7}], None),
        ([{"a_@.py": 7, "b_@.py": 5}], None),
        ([{"a_@.py": 7, "b_@.py": 7}], 7),
        ([{"@": 7}], 7),
        ([{"@.pyw": 7}], 7),
        ([{"@.py.txt": 7}], 7),
        ([{"@.py": "def (", "hw2.py": 7}], None),
        ([{"p.zip": zipped({"@.py": 7, "data/w.tar.gz": ""}), "notes.txt": LINK}], 7),
        ([{"p/@.py": 7, "p.rar": ""}], 7),
        ([{"@.py": 0, "report.pdf": "%PDF\0", "helper.py": "def f(): ..."}], 0),
        ([{"notes.txt": "I did not finish."}], 0),
        ([{"ghostAgents.py": "class GhostAgent(Agent): pass"}], 0),
        ([{"p.zip": zipped({"@.py": 7, ".venv/big": "0" * 20_000})}], 7),
        ([{"@.py": 100}, {"p.rar": ""}], 100),
        # Something that was not read may hold the work.
        ([{"text.html": LINK}], None),
        ([{"text.html": "<pre>class MinimaxAgent(Agent):</pre>"}], None),
        ([{"@.py": STARTER, "mine.py": "def minimax(state): ..."}], None),
        ([{"@.py": STARTER, "hw2.docx": "PK\0"}], None),
        ([{"@.pdf": "%PDF"}], None),
        ([{"hw2.ipynb": notebook(code(0))}], None),
        ([{"p.zip": "not a zip"}], None),
        ([{"p.zip": zipped({"hw/p.tar.gz": ""})}], None),
        ([{"p.zip": zipped({"../@.py": 7})}], None),
        ([{"@.py": 7, "p.rar": ""}], None),
        ([{"old_@.py": 7, "new.7z": ""}], None),
        ([{"@.py": 7}, {"p.zip": "cut short"}], None),
        ([{"@.py": code(7) + "#" * 20_000}], None),
        ([{"@.py": 7} | {f"v{n}.py": 1 for n in range(10)}], None),
    ],
)
def test_the_mark_is_the_work_s_or_there_is_a_question(uploads, mark, monkeypatch):
    monkeypatch.setattr(work, "MAX_HAND_IN_BYTES", 10_000)
    result = read(attempts(*uploads))
    assert (result.marks, len(result.questions)) == ({"ada": mark}, int(mark is None))


def test_a_link_or_text_in_each_platform_s_own_form():
    result = read({
        "a_11_link.html": "", "b_12_text.html": LINK, "c_13_text.html": "Sorry.",
        "Di_14_assignsubmission_onlinetext/onlinetext.html": LINK,
        "HW_ed_attempt_2026-10-01-12-00-00.txt": f"Name: Ed (ed)\nSubmission Field:\n{LINK}",
    })  # fmt: skip
    assert result.marks == {"a": None, "b": None, "c": 0, "Di": None, "ed": None}


@pytest.mark.parametrize(
    ("files", "marks"),
    [({"@.py": 5, "hw2.py": 7}, [5, 7]), ({"@.py": 0, "p.rar": ""}, [0]), ({"p.rar": ""}, [0])],
)
def test_each_offered_answer_settles_the_question(files, marks):
    (question,) = read(attempts(files)).questions
    results = [read(attempts(files), answers=line) for line in question.answers]
    assert [(each.marks["ada"], each.questions) for each in results] == [(n, []) for n in marks]


def test_answers_as_people_type_them(tmp_path):
    path = tmp_path / "answers.txt"
    path.write_bytes('# note\r\n\r\n Grade : "a\\b.py"\r\nowner: x=y/ = Zoë\r\n'.encode("utf-16"))
    assert (read_answers(path).grade, read_answers(path).owner) == ({"a/b.py"}, {"x=y": "Zoë"})
    path.write_text("\ngrade a.py")
    with pytest.raises(MinimazeError, match=r"answers\.txt, line 2: .*`grade: FILE`"):
        read_answers(path)


def test_a_later_upload_of_only_what_changed():
    first, second, third = (f"7-5 - Ada Example - Oct {day}, 2026 926 PM/" for day in (9, 10, 11))
    project = zipped({"hw/@.py": 1, "hw/a.py": "old", "hw/b.py": "kept"})
    files = {first + "hw.zip": project, second + "@_final.py": 7, second + "a.py": "new"}
    found = read(files | {third + "report.pdf": "", third + "old_@.py": 2}).works["Ada Example"]
    usual, backup = found.candidates
    assert [beside(usual, name) for name in ("a.py", "b.py")] == ["new", "kept"]
    assert (usual.time.day, backup.time.day) == (10, 11)
    assert found.notes == [
        f"Graded {second}multiAgents_final.py, and passed over {first}hw.zip/hw/multiAgents.py "
        f"and {third}old_multiAgents.py."
    ]


def test_a_later_helper_replaces_the_earlier_even_if_it_holds_an_agent():
    works = read(attempts({"@.py": 7, "search.py": 1}, {"search.py": 2})).works
    assert beside(works["ada"].candidates[0], "search.py") == code(2)


def test_only_code_that_is_used_makes_work_late():
    uploads = {"@.py": code(7, "h")}, {"helper.py": "h"}, {"report.pdf": "", "plots.py": ""}
    assert read(attempts(*uploads)).works["ada"].candidates[0].time.day == 2


def test_the_digest_goes_by_content_alone():
    works = read({"a/@.py": 7, "b/@.py": 7, "c/@.py": 7, "c/w.json": ""}).works
    a, b, c = (works[name].candidates[0].digest for name in "abc")
    assert a == b != c


def test_several_wanted_files_get_their_plain_names():
    files = {"ada_search.py": "1", "ada_searchAgents.py": "2", "bo/searchAgents (1).py": "3"}
    works = read(files, expected=Expected(("search.py", "searchAgents.py"))).works
    ada, bo = (works[name].candidates[0] for name in ("ada", "bo"))
    assert beside(ada, "search.py") + beside(ada, "searchAgents.py") == "12"
    assert bo.files["searchAgents.py"] == b"3"


def test_no_name_stops_a_hand_in_from_being_unpacked(tmp_path):
    names = [
        "Q: a?.txt",
        "con.py",
        "y" * 300 + "/z.txt",
        "a",
        "a/b",
        "A",
        "dots./c",
        "d/" * 200 + "e",
    ]
    files = {f"ada/{name}": "" for name in names} | {f"ada/{'é' * 200}_@.py": 7, "bo/@.py": 1}
    assert read(files).works["ada"].candidates[0].unpack(tmp_path).read_text() == code(7)
    assert not any(set(path.name) & set(':?"') for path in tmp_path.rglob("*"))


def test_an_answer_may_spell_an_accent_as_a_mac_does():
    files = {"Zoë/a/@.py": 7, "Zoë/b/@.py": 3, "bo/@.py": 1}
    answers = "owner: Zoe\u0308 = Zoë\ngrade: Zoe\u0308/b/@.py"
    assert read(files, answers=answers).marks == {"Zoë": 3, "bo": 1}


def test_a_damaged_notebook_gets_a_question_and_no_0():
    result = read({"ada/@.ipynb": notebook(code(7))[:-9], "bo/@.py": 1})
    assert result.marks == {"ada": None, "bo": 1}
