"""Whose work is whose: every student has a row, and the roster settles the rest."""

import pytest
from classroom.handins.classes import STARTER, beside, code, read, zipped

from minimaze.classroom.handins.students import find_students
from minimaze.errors import MinimazeError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 2 (501)
Points Possible,,,,,100
"Example, Zoë",11,0071,zexample,A,
"Sample, Bo",12,0072,bo,B,
"Bak, Anna",13,0073,anna-bak,A,
"Other, Anna",14,0074,anna,A,
"""
ZOE, BO, BAK, ANNA = "Example, Zoë", "Sample, Bo", "Bak, Anna", "Other, Anna"
MOODLE = "Identifier,Full name,Group,Grade,Maximum grade\n" + "".join(
    f"Participant {id},{name},{group},,100\n"
    for id, name, group in [
        (11, "Zoë Example", "Team 1"),
        (12, "Bo Sample", "Team 1"),
        (13, "Cy", ""),
    ]
)


def handed_in(result):
    return {name: mark for name, mark in result.marks.items() if mark != ""}


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize(
    ("files", "rows", "questions"),
    [
        ("ada/@.py, late/bo/@.py, late/cy/hw2/@.py", "ada, bo, cy", 1),
        ("ada/@.py, late/bo/@.py, cy/my game/@.py", "ada, bo, cy", 0),
        ("sec1/t1/@.py, sec1/t2/@.py, sec1/t3/@.py, late/t4/@.py", "t1, t2, t3, t4", 1),
        ("sec1/team1/@.py, sec1/team2/@.py, sec2/dee/@.py", "team1, team2, dee", 1),
        ("s1/a/@.py, s1/b/@.py, s2/c_@.py, s2/d_@.py", "a, b, c, d", 2),
        ("a/@.py, late/bo/hw2.py, late/cy.py, late/di_@.py", "a, bo, cy, di", 1),
        ("a/v1/@.py, a/v2/@.py, b/@.py", "a/v1, a/v2, b", 1),
        ("a/@.py, late/bak/@.py, late/bo/@.py", "a, late/bak, bo", 1),
        ("s/ada/@.py, s/bo/@.py, ada/@.py", "ada, bo, ada (./ada)", 2),
        ("ada_v1_@.py, ada_v2_@.py", "ada_v1, ada_v2", 1),
        (
            "Ada_11_assignsubmission_file/@.py, Team_11_assignsubmission_file_/@.py",
            "Ada, Team",
            0,
        ),
        ("anna_@.py, anna_bak_@.py", "anna, anna_bak", 1),
        ("li_@.py, li_wei.py", "li, li_wei", 1),
        ("a_@.py, a_@ (1).py", "a, a (a_multiAgents (1).py)", 1),
        ("a/@.py, a (1)/@.py, team-1/@.py, team-2/@.py", "a, a (1), team-1, team-2", 1),
        ("hw_2_1001_@.py, hw_2_1002_@.py", "hw_2_1001, hw_2_1002", 0),
        ("hw_2_1001_@.py, hw_2_1002_p/@.py", "hw_2_1001, hw_2_1002_p", 1),
        ("ada_2026_10_@.py, bo_2026_10_@.py", "ada_2026_10, bo_2026_10", 0),
        ("cs_188_1001_a_@.py, cs_188_1002_b_@.py", "cs_188_1001_a, cs_188_1002_b", 1),
        ("team_2_11_901_@.py, team_3_12_902_@.py", "team_2, team_3", 0),
        ("team_2_1001_90001_@.py, team_3_1002_90002_@.py", "team_2, team_3", 0),
        ("a_11_9001_2_10_@.py", "a", 0),
        ("ada/hw2/@.py", "ada", 0),
        ("a_11_901_p/@.py, late/b_12_902_@Final.py", "a, b", 0),
        ("jo_11_901_@-1.py, jo_LATE_12_903_jo_@.py", "jo (11), jo (12)", 0),
        ("Jose\u0301 Li_21_assignsubmission_file_/@.py", "José Li", 0),
        ("hw/a/@.py, hw/b/minimaze/@.py, hw/@.py", "a, b, multiAgents", 0),
        ("a/multiAgent.py, b/@_final.py, c/hw/MultiAgents.PY, @_d.py, e.txt", "a, b, c, d, e", 0),
    ],
)
def test_each_piece_of_work_has_a_row(files, rows, questions, as_folder):
    result = read({name: n for n, name in enumerate(files.split(", "), 1)}, as_folder=as_folder)
    assert result.marks == {name: n for n, name in enumerate(rows.split(", "), 1)}
    assert len(result.questions) == questions


@pytest.mark.parametrize(
    "files",
    [
        {"a_@.py": 7, "a_@ (1).py": 7, "a_@_old.py": 1, "a_hw2.py": 1, "a_report.pdf": ""},
        {"a/@.py": 7, "a/@ (1).py": 1, "a/old/@.py": 1, "a/minimax.py": 1, "a/alphabeta.py": 1},
        {"a/@ (2).py": 7, "a/@ (1).py": 1, "a/minimaze/__init__.py": "", "a/minimaze/@.py": 9},
        {"a/src/@.py": 7, "a/docs/report.pdf": "", "a/src/test_@.py": ""},
        {"a.zip": zipped({"in.zip": zipped({"p/@.py": 7, "__MACOSX/p/._@.py": ""})})},
        {"a_1_901_@.py": 7, "a_1_902_._@.py": "", "a_1_903_log_2026-10-01-12-00-00.txt": ""},
        {"a_11_901_@.py": 7, "a_11_901_@ (1).py": 7, "c_12_902_@.py": 1},
        {"a/@.py": 7, "gradebook.csv": "", "feedback/a.html": "", "earlier/gradebook.csv": ""},
        {"a/@.py": 7, "README.md": "", "pacman.py": "", "last term/gradebook.csv": "", "l.csv": ""},
    ],
)
def test_one_student_s_files_stay_together(files):
    result = read(files | {"b/@.py": 2})
    assert (result.marks["a"], set(result.marks) - {"c"}, result.questions) == (7, {"a", "b"}, [])


def test_a_starter_beside_work_that_may_be_the_same_student_s_gets_no_0():
    assert read({"ada_@.py": STARTER, "ada_mine.py": 7}).marks == {"ada": None, "ada_mine": 7}
    assert read({"ada_11_901_@.py": STARTER, "ada_11_902_@ (1).py": 7}).marks == {"ada": 7}


def test_sections_in_zips():
    first, second = zipped({"ada/@.py": 7, "bo/@.py": 3}), zipped({"dee_@.py": 4})
    assert read({"sec1.zip": first, "sec2.zip": second}).marks == {"ada": 7, "bo": 3, "dee": 4}


def test_helpers_import_under_their_own_names():
    files = {"Ed_@.py": "import search", "ed_search.py": 1, "Ed_Li_@.py": 5, "Ed_Li_search.py": "2"}
    works = read(files).works.values()
    assert [beside(each.candidates[0], "search.py") for each in works] == [code(1), "2"]


@pytest.mark.parametrize(
    ("files", "rows"),
    [
        ("p2-multiagent-zexample/@.py, p2-multiagent-anna-bak/@.py", [ZOE, BAK]),
        ("cs1-games-anna/@.py, cs1-games-bo/@.py, cs1-games-anna-bak/@.py", [ANNA, BO, BAK]),
        ("anna_@.py, anna_bak_@.py", [ANNA, BAK]),
        ("anna/@.py, late/bo/@.py", [ANNA, BO]),
        ("sec1/zoe_example_@.py, sec1/samplebo.py, late/hw_0073/hw2/@.py", [ZOE, BO, BAK]),
        ("bo/@.py, anna/b/@.py", [BO, ANNA]),
        ("zexample/bo_@.py, zexample/anna_@.py", [BO, ANNA]),
        ("renamed_11_901_@.py, samplebo_12_902_@.py", [ZOE, BO]),
        ("HW_2_zexample_attempt_2026-10-01-12-00-00_@.py", [ZOE]),
        ("72-5 - Zoë Example - Oct 1, 2026 926 PM/@.py; 5-5 - Bo Sample - Oct 1, 2026 926 PM/@.py; "
         "6-5 - Anna Bak - Oct 1, 2026 926 PM/@.py", [ZOE, BO, BAK]),
        ("71-5 - Zoë Renamed - Oct 1, 2026 926 PM/@.py; "
         "72-5 - Bo Sample - 1.10.2026 926/@.py", [ZOE, BO]),
    ],
)  # fmt: skip
def test_the_roster_settles_whose_a_file_is(files, rows):
    names = files.split("; " if ";" in files else ", ")
    result = read({name: n for n, name in enumerate(names, 1)}, CANVAS)
    assert handed_in(result) == {name: n for n, name in enumerate(rows, 1)}
    assert (sorted(result.marks), result.questions) == (sorted([ZOE, BO, BAK, ANNA]), [])
    assert result.students[BO].section == "B"


@pytest.mark.parametrize(
    ("files", "marks"),
    [
        ({"bo/x/@.py": 7, "bo/y/@.py": 7, "bo_old_@.py": 1}, {BO: 7}),
        ({"anna/@.py": 7, "late/bo/entry.html": "https://example.org"}, {ANNA: 7, BO: None}),
        ({"bo/@.py": 7, "late/bo/@.py": 5}, {BO: None}),
        ({"a_11_901_@.py": 1, "a_11_902_@.py": 7}, {ZOE: 7}),
        # An id and a name that point to different rows.
        ({"samplebo_11_901_@.py": 7}, {"samplebo": None}),
        ({"bo_0071_@.py": 7}, {"bo_0071": None}),
        ({"samplebo_99_901_@.py": 7}, {"samplebo": None}),
        ({"bo_@.py": 5, "bo_wei_@.py": 7}, {BO: None, "bo_wei": None}),
        ({"stranger_99_901_@.py": 7}, {"stranger": 7}),
    ],
)
def test_what_the_roster_leaves_open_is_asked(files, marks):
    result = read(files, CANVAS)
    assert handed_in(result) == marks
    assert bool(result.questions) == (None in marks.values() or "stranger" in marks)


def test_namesakes_are_not_matched_by_name():
    result = read({"Bo Sample/@.py": 7, "0071/@.py": 1}, CANVAS.replace("Bak, Anna", "Sample, Bo"))
    assert handed_in(result) == {"Bo Sample": None, ZOE: 1}
    assert "Sample, Bo (12) or Sample, Bo (13)" in result.questions[0].text


def test_an_answer_about_a_folder_does_not_take_in_a_later_student():
    result = read(
        {"anna/@.py": 1, "late/robin/@.py": 7, "late/bo/@.py": 5}, CANVAS, "owner: late = 11"
    )
    assert result.marks[BO] == 5
    assert "robin" in result.questions[0].text


def test_answers_say_whose_work_it_is():
    files = {"bo/@.py": 1, "x/v1/@.py": 7, "x/v2/@.py": 7, "y_@.py": 5, "z_@.py": 3}
    answers = "owner: x = Zoe Example\nowner: y_@.py = 13 & anna\nignore: z_@.py"
    result = read(files, CANVAS, answers)
    assert (result.marks, result.questions) == ({BO: 1, ZOE: 7, BAK: 5, ANNA: 5}, [])
    with pytest.raises(MinimazeError, match=r"answers\.txt: unknown student 'ana'"):
        read(files, CANVAS, "owner: x = ana")


@pytest.mark.parametrize(
    ("files", "rows"),
    [
        ({"a/x/@.py": 7, "a/y/@.py": 7, "b/@.py": 1}, [{"x", "y", "b"}, {"a", "b"}]),
        ({"anna_@.py": 7, "anna_bak_@.py": 5}, [{"anna"}, {"anna", "anna_bak"}]),
    ],
)
def test_each_offered_answer_settles_one_student_or_several(files, rows):
    (question,) = read(files).questions
    results = [read(files, answers=line) for line in question.answers]
    assert [(set(each.marks), each.questions) for each in results] == [(r, []) for r in rows]


def test_a_moodle_group_keeps_its_own_id():
    files = {"Team 1_13_assignsubmission_file/@.py": 7, "Team 2_11_assignsubmission_file/@.py": 5}
    result = read(files, MOODLE)
    assert result.marks == {"Zoë Example": 7, "Bo Sample": 7, "Cy": "", "Team 2": None}
    assert {result.students[name].feedback_name for name in ("Zoë Example", "Bo Sample")} == {
        "Team 1_13_assignsubmission_file/feedback.html"
    }
    named_after_bo = read(
        {"Bo Sample_13_assignsubmission_file/@.py": 7}, MOODLE.replace("Team 1", "Bo Sample")
    )
    assert handed_in(named_after_bo) == {"Zoë Example": 7, "Bo Sample": 7}


def test_moodle_groups_whose_names_differ_only_in_punctuation_are_kept_apart():
    sheet = MOODLE.replace("Example,Team 1", "Example,Team 1.2").replace("Team 1,", "Team 12,")
    files = {"Team 1.2_4_assignsubmission_file/@.py": 7}
    assert handed_in(read(files, sheet)) == {"Zoë Example": 7}
    files["Team 12_5_assignsubmission_file/@.py"] = 5
    assert handed_in(read(files, sheet)) == {"Zoë Example": 7, "Bo Sample": 5}
    unsure = read(files, sheet.replace("Team 1.2", "Team 1/2"))  # Moodle would write Team 12
    assert not {"Zoë Example", "Bo Sample"} & handed_in(unsure).keys()
    assert "It could be Zoë Example (11) or Bo Sample (12)" in unsure.questions[0].text


def test_each_member_of_a_gradescope_group_is_matched_or_named():
    people = "".join(
        f"  - {{':name': {n}, ':sid': '{id}'}}\n" for n, id in [("Z", 71), ("Bo", 72), ("Di", 9)]
    )
    metadata = f"submission_5:\n  :submitters:\n{people}"
    result = read({"submission_5/@.py": 7, "submission_metadata.yml": metadata}, CANVAS)
    assert handed_in(result) == {ZOE: 7, BO: 7}
    assert result.questions[0].answers[0] == "owner: submission_5 = 11 & 12 & STUDENT"


def test_anonymous_hand_ins_are_nobody_s_id():
    result = read({"anon_00011_901_@.py": 7}, CANVAS)
    assert (handed_in(result), result.questions) == ({"anon_00011": 7}, [])
    assert result.students["anon_00011"].feedback_name == "anon_00011_901_multiAgents.py"


def test_a_student_is_found_by_any_id_or_name():
    students = list(read({"examplezoe_11_901_@.py": STARTER}, CANVAS).students.values())
    for text in ("11", "#71", "ZExample", "Zoe Example", "examplezoe", ZOE):
        assert [each.name for each in find_students(text, students)] == [ZOE]
    assert find_students("Zoe", students) == []
