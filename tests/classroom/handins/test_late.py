"""Times, days late and extensions. What is not certain costs nothing, and is asked."""

from datetime import datetime

import openpyxl
import pytest

from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.handins.students import Student
from minimaze.classroom.handins.times import read_due, read_time
from minimaze.classroom.marks.late import late_policy
from minimaze.errors import MinimazeError

ADA = Student("11", "Ada Example", ("11", "Ada Example"), is_late=True)
CLASS = [
    ADA,
    *(Student(id, f"Bo Li ({id})", (id, "Bo Li"), group="x" * (id == "12")) for id in ("12", "13")),
]
CLASS += [Student("14", "Cy", ("14",), group="x")]
DUE, PACIFIC = "2026-10-01 23:59 -07:00", "2026-10-30 23:59 America/Los_Angeles"


@pytest.fixture
def policy(tmp_path):
    def make(extensions="", due=DUE, percents=(10,)):
        (tmp_path / "x.csv").write_text(f"student,due,days,handed in\n{extensions}")
        return late_policy(percents, read_due(due), CLASS, None, tmp_path / "x.csv")

    return make


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2026-10-02", "2026-10-02 23:59:59"),
        ("2026-10-02T07:00:00Z", "2026-10-02 07:00:00+00:00"),
        ("2026-10-02 06:59:00.512000000 Z", "2026-10-02 06:59:00.512000+00:00"),
        ("2026-10-02 5pm UTC-07:00", "2026-10-02 17:00:59-07:00"),
        ("2026-11-03 23.59 america/denver", "2026-11-03 23:59:59-07:00"),
        ("10/13/2026 9:00", "2026-10-13 09:00:59"),
        ("13-10-2026", "2026-10-13 23:59:59"),
        ("2026-10-02 10:00:00 pm", "2026-10-02 22:00:00"),
        ("2.10.2026", "2026-10-02 23:59:59"),
        ("Oct 1, 2026 1205 AM", "2026-10-01 00:05:59"),
        ("Friday, 2 October 2026, 9:00 PM", "2026-10-02 21:00:59"),
        ("Dienstag, 3. März 2026, 23:59", "2026-03-03 23:59:59"),
        ("martes, 3 de noviembre de 2026, 23:59", "2026-11-03 23:59:59"),
    ],
)
def test_times_with_one_meaning(text, time):
    assert str(read_due(text)) == time


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2026-10-01 23:30 am",
            "2026-10-01 25:00 pm",
            "2026-10-01 24:30",
            "2026-02-30",
            "1/10/2026",
        ),
        *("2/10/26", "3 November", "November 2026", "23:59", "2026-10-01 23:59 CST", "", "soon"),
        *("2026-10-01 0:30 pm", "2026-10-01 00:30:00 PM", "2026-10-01 0pm", "2026-10-01 030 PM"),
        *("2026-13-01", "2026-10-01 23:59 GMT+3", "2026-10-01 17", "before 2026-10-01"),
    ],
)
def test_other_times_are_refused(text):
    with pytest.raises(MinimazeError, match="Write it as 2026-10-01 23:59"):
        read_due(text)


def test_a_misspelt_zone_gets_the_nearest():
    with pytest.raises(MinimazeError, match="Did you mean America/Los_Angeles"):
        read_due("2026-10-01 America/Los_Angles")


@pytest.mark.parametrize(
    ("percents", "handed_in", "extension", "lateness"),
    [
        ((10,), "2026-10-01 23:59:59", "", (0, 0)),
        ((10,), "2026-10-02 00:00", "", (1, 10)),
        ((10,), "2026-10-02 06:59:00.5 Z", "", (0, 0)),
        ((10,), "2026-10-02T07:00:00Z", "", (1, 10)),
        ((10,), "2026-10-03T07:30:00Z", "", (2, 20)),
        ((40,), "2026-10-04 12:00", "", (3, 100)),
        ((10, 25, 50), "2026-10-03 12:00", "", (2, 25)),
        ((10, 25, 50), "2026-10-09 12:00", "", (8, 50)),
        ((10, 25, 50), "2026-10-01 12:00", "", (0, 0)),
        ((10,), "2026-10-04 12:00", "11,,2,", (1, 10)),
        ((10,), "2026-10-04 12:00", "ada example,2026-10-04,,", (0, 0)),
        ((10,), "", "", (1, 10)),
        ((10,), "", "11,,1,", (0, 0)),
        ((10,), "", "11,,,2026-10-04 12:00", (3, 30)),
    ],
)
def test_days_late(policy, percents, handed_in, extension, lateness):
    late = policy(extension, percents=percents).lateness(ADA, read_time(handed_in, 0))
    assert late == (*lateness, None)


@pytest.mark.parametrize("extension", ["11,2026-11-03 23:59,,", "11,,4,"])
@pytest.mark.parametrize(
    ("due", "handed_in", "days", "is_asked"),
    [
        (PACIFIC, "2026-11-03 23:30 -08:00", 0, False),
        (PACIFIC, "2026-11-04 07:30 Z", 0, False),
        (PACIFIC, "2026-11-04 08:00 Z", 1, False),
        ("2026-10-30 23:59 -07:00", "2026-11-03 23:30 -08:00", 0, False),
        ("2026-10-30 23:59 -07:00", "2026-11-04 07:30 Z", 0, True),  # in Arizona it is late
    ],
)
def test_a_change_of_the_clocks_makes_nobody_late(
    policy, extension, due, handed_in, days, is_asked
):
    late = policy(extension, due).lateness(ADA, read_time(handed_in, 0))
    assert (late.days, bool(late.question)) == (days, is_asked)


def test_this_machine_s_time_zone_is_never_assumed(policy):
    with pytest.raises(MinimazeError, match="end --due with yours"):
        policy(due="2026-10-01").check({ADA: read_time("2026-10-02 05:00 Z")})


@pytest.mark.parametrize(
    ("rows", "student", "words"),
    [
        ("11,2/10/26,,", 0, "x.csv, line 2: '2/10/26' is not a time"),
        ("11,,two,", 0, "not a number of days"),
        ("11,2026-10-02,1,", 0, "both a due date and days"),
        ("11,,1,\nAda Example,,2,", 0, "is on line 2 too"),
        ("Ada Exampel,,1,", 0, "is no student of this class"),
        ("Bo Li,,1,", 2, "it fits Bo Li (12) and Bo Li (13)"),
    ],
)
def test_an_unclear_extension_gives_no_penalty_and_a_question(policy, rows, student, words):
    late = policy(rows).lateness(CLASS[student], datetime(2026, 10, 9))
    assert late.percent == 0 and words in late.question.text


def test_one_member_s_extension_is_the_group_s(policy):
    late = [policy("12,,9,").lateness(each, datetime(2026, 10, 9)).days for each in CLASS]
    assert late == [8, 0, 8, 0]


def test_extensions_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["student", "due"], [11, datetime(2026, 10, 9)]):
        book.active.append(row)
    book.save(tmp_path / "x.xlsx")
    rules = late_policy((10,), read_due(DUE), CLASS, None, tmp_path / "x.xlsx")
    assert rules.lateness(ADA, datetime(2026, 10, 9, 12)) == (0, 0, None)


ENGLISH = "Identifier,Full name,Year (of study),Status,Due date,Grade,Maximum grade,"
ENGLISH += "Last modified (submission),Last modified (grade)"
OTHER = "ID,Name,Jahr,Status,Fällig,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)"


@pytest.mark.parametrize(
    ("header", "status", "due", "handed_in", "days", "is_asked"),
    [
        (ENGLISH, "Submitted - 4 days late", "-", "Tuesday, 3 November 2026, 9:00 AM", 4, False),
        (ENGLISH, "Submitted - Extension granted until: Monday, 2 November 2026, 5:00 PM", "-",
         "3 November 2026, 9:00 AM", 1, False),
        (ENGLISH, "Submitted", "4 November 2026, 5:00 PM", "3 November 2026, 9:00 AM", 0, False),
        (OTHER, "Abgegeben - Verlängertes Abgabeende bis: Dienstag, 3. November 2026, 23:59", "-",
         "Dienstag, 3. November 2026, 09:00", 0, False),
        (OTHER, "Remis - Prolongation accordée jusqu'au\xa0: mardi 3 novembre 2026, 23:59", "-",
         "mardi 3 novembre 2026, 09:00", 0, False),
        (OTHER, "Ingestuurd - Uitstel verleend tot: dinsdag, 3 november 2026, 23:59", "-",
         "dinsdag, 3 november 2026, 09:00", 0, False),
        (OTHER, "Ingestuurd - Uitstel tot dinsdag, 3 november 2026, 23:59", "-",
         "dinsdag, 3 november 2026, 09:00", 0, True),
        (OTHER, "Abgegeben", "3. November 2026, 23:59", "3. November 2026, 09:00", 0, True),
        (OTHER, "Abgegeben", "3. November 2026, 23:59", "30. Oktober 2026, 09:00", 0, False),
        (OTHER, "Abgegeben", "-", "Dienstag, 3. November 2026, 09:00", 4, False),
        (OTHER, "Przesłane", "-", "wtorek, 3 listopada 2026, 09:00", 0, True),
        (ENGLISH, "Submitted", "-", "3/11/26 9:00", 0, True),
    ],
)  # fmt: skip
def test_moodle_s_sheet_in_any_language(tmp_path, header, status, due, handed_in, days, is_asked):
    row = f'Participant 11,Ada,2,"{status}","{due}",,10,"{handed_in}",-'
    partner = "Participant 12,Bo,2,No submission,-,,10,-,-"  # Ada handed in for both
    (tmp_path / "sheet.csv").write_text(f"{header}\n{row}\n{partner}\n", "utf-8")
    bo, ada = Student("12", "Bo", group="x"), Student("11", "Ada", group="x")
    rules = late_policy((10,), read_due(PACIFIC), [bo, ada], read_roster(tmp_path / "sheet.csv"))
    for late in (rules.lateness(ada, None), rules.lateness(bo, None)):
        assert (late.days, bool(late.question)) == (days, is_asked)
    is_extended = "2026" in status + due and not is_asked and "Okt" not in handed_in
    assert rules.check({ada: None}) == is_extended * [
        "Given until the later date that Moodle's sheet has (1): Ada"
    ]
