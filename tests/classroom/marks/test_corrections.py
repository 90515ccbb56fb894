"""Nothing that is typed into the gradebook is lost."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from classroom.marks.term import (
    ADA,
    ASSIGNMENT,
    BO,
    BO_AGAIN,
    CLASS,
    CY,
    REPORT,
    SHEET,
    WITH_ROSTER,
    gradebook,
    hand_in,
    index,
    page,
    save_gradebook,
    totals,
    type_in,
)
from grading import folders
from grading.students import RIGHT

from minimaze.common import folders as staging


def test_a_correction_asks_when_the_mark_beneath_it_changes(quickly):
    quickly(*CLASS)
    type_in("samplebo", q1="1", reason="Nearly right.")
    type_in("exampleada", q2="4", total="7")  # the sum is no correction of its own
    quickly(*WITH_ROSTER)
    type_in(CY, total="0")
    hand_in(BO_AGAIN)
    question = "You typed 1 for q1, and the mark that it replaces went from 0 to 3"
    for _ in range(2):
        quickly(*WITH_ROSTER)
        assert totals() == {ADA: 7, BO: 3, CY: 0}
        assert question in index()
    type_in(BO, reason="Still nearly right.")
    type_in(ADA, q2="")
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 5, BO: 3, CY: 0}
    assert question not in index()


@pytest.mark.parametrize(
    ("encoding", "dialect", "point"),
    [
        ("cp1252", {"delimiter": ";"}, ","),
        ("utf-16", {"delimiter": "\t"}, "."),
        ("utf-8", {"quoting": csv.QUOTE_ALL, "lineterminator": "\n"}, ","),
    ],
)
def test_a_gradebook_as_a_spreadsheet_saves_it(quickly, encoding, dialect, point):
    hand_in({f"{name}_multiAgents.py": RIGHT for name in ("007", "Łucja", "=Max")}, instead=True)
    quickly(*CLASS)
    rows = dict(reversed(gradebook().items()))
    for row in rows.values():
        row |= {"student": row["student"].lstrip("0'"), "q1": f"3{point}00", "mine": "seen"}
    rows["Łucja"] |= {"q2": f" 0{point}5", "reason": "- late; again"}
    save_gradebook(rows, encoding, **dialect)
    students = json.loads(quickly(*CLASS, "--json").out)["students"]
    assert [each["corrections"] for each in students] == [{}, {}, {"q2": 0.5}]
    assert students[2]["reason"] == "- late; again"
    assert [row["mine"] for row in gradebook().values()] == ["seen"] * 3


def test_a_gradebook_that_stayed_open_undoes_no_later_mark(quickly):
    quickly(*WITH_ROSTER)
    rows = gradebook()
    hand_in(BO_AGAIN)
    quickly(*WITH_ROSTER)
    type_in(BO, q1="1")
    quickly(*WITH_ROSTER)
    rows[ADA]["q2"] = "4"
    save_gradebook(rows)
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 7, BO: 3}


def test_a_marker_s_copy_that_comes_back_twice_undoes_nothing(quickly):
    quickly(*WITH_ROSTER)
    first, second = ({k: v | {"notes": ""} for k, v in gradebook().items()} for _ in range(2))
    first[ADA] |= {"q2": "1", "reason": "Slow.", "notes": "seen"}
    second[BO] |= {"q2": "3", "notes": "seen too"}
    for rows in first, second:
        save_gradebook(rows)
        quickly(*WITH_ROSTER)
    type_in(ADA, q2="4", reason="Fast enough.")
    quickly(*WITH_ROSTER)
    first[BO]["q1"] = "1"
    save_gradebook(first)
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 7, BO: 4}
    assert gradebook()[ADA]["reason"] == "Fast enough."
    assert [row["notes"] for row in gradebook().values()] == ["", "seen", "seen too"]


def test_an_older_sheet_removes_no_student(quickly):
    quickly(*WITH_ROSTER)
    only_bo = {BO: gradebook()[BO]}
    hand_in({"absentcy_13_903_multiAgents.py": RIGHT}, instead=True)
    quickly(*WITH_ROSTER)
    save_gradebook(only_bo)
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 5, BO: 0, CY: 5}


def test_a_late_penalty_is_not_removed_by_typing_over_it(quickly):
    hand_in(BO_AGAIN)
    quickly(*WITH_ROSTER, "--late", "10")
    type_in(BO, late_penalty="0,50")
    quickly(*WITH_ROSTER, "--late", "10")
    type_in(BO, late_penalty="")
    error = quickly(*WITH_ROSTER, "--late", "10", status=2).err
    assert "Type the total, or give --extensions, and put back 0.5" in error


def test_a_column_of_one_s_own_becomes_a_question_and_a_new_maximum_is_asked_about(quickly):
    quickly(*CLASS)
    save_gradebook({name: row | {"Report": "8"} for name, row in gradebook().items()})
    Path("assignment.toml").write_text(ASSIGNMENT.format("") + REPORT.format(10))
    assert "open question" not in quickly(*CLASS).out
    assert [row["total"] for row in gradebook().values()] == ["11", "8"]
    Path("assignment.toml").write_text(ASSIGNMENT.format("") + REPORT.format(5))
    assert "You typed 8 for report, and its maximum went from 10 to 5" in quickly(*CLASS).out
    type_in("samplebo", report="4")
    type_in("exampleada", reason="Extra credit.")
    assert "open question" not in quickly(*CLASS).out


def test_points_that_give_no_total_are_asked_about(quickly):
    quickly(*WITH_ROSTER)
    type_in(CY, q1="3")
    assert f"{CY}: You typed some points, but there is no hand-in" in quickly(*WITH_ROSTER).out
    type_in(CY, total="3")
    assert "open question" not in quickly(*WITH_ROSTER).out
    assert "no mark yet" not in page(CY)


def test_what_is_typed_during_a_run_or_after_a_kill_is_kept(quickly, monkeypatch):
    def typing(result, path):
        type_in(ADA, q1="1")
        return result

    def killed(folder):
        if (folder / ".minimaze-ready").exists():
            raise KeyboardInterrupt

    quickly(*WITH_ROSTER)
    quickly.change = typing
    with monkeypatch.context() as patch:
        patch.setattr(staging, "finish_replacing", killed)
        quickly(*WITH_ROSTER, "--regrade", "12", status=130)
    type_in(BO, total="2")
    quickly.change = lambda result, path: result
    quickly(*WITH_ROSTER, "--regrade", "12")
    assert totals() == {ADA: 3, BO: 2}


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"q1": "2-Mar"}, f"line 3: {ADA}: q1 is '2-Mar'. Type a number"),
        ({"total": "-1"}, "total is '-1'"),
        ({"q1": "25"}, "25 is above the maximum of 3 for q1"),
        ({"maximum": "5"}, "under maximum is not used. Set the points"),
        ({"feedback": "Well done"}, "under feedback is not used. Write under `reason`"),
        ({"row_id": "row99"}, "no row_id 'row99'"),
        ({"student": BO}, f"{BO} has the row_id of {ADA}"),
        ({"student": "Mean", "row_id": ""}, "has no student 'Mean'"),
        ({"student": CY, "row_id": ""}, "on line 2 too"),
    ],
)
def test_a_slip_in_the_gradebook_stops_the_run_and_loses_nothing(quickly, cells, words):
    quickly(*WITH_ROSTER)
    type_in(ADA, **cells)
    typed = Path("grades/gradebook.csv").read_bytes()
    assert words in quickly(*WITH_ROSTER, status=2).err
    assert Path("grades/gradebook.csv").read_bytes() == typed


def test_a_workbook_and_another_column_are_asked_about_and_a_lost_record_is_named(quickly):
    quickly(*WITH_ROSTER)
    Path("grades/gradebook.xlsx").touch()
    folders.edit(Path("sheet.csv"), "HW 2 (501)", "HW 3 (502)")
    said = quickly(*WITH_ROSTER).out
    assert "gradebook.xlsx is not read" in said
    assert "were for the column HW 2 (501), and now fill HW 3 (502)" in said
    Path("grades/record.json").write_text("{")
    assert "record.json: it is damaged" in quickly(*WITH_ROSTER, status=2).err
    Path("grades/record.json").unlink()
    assert "record.json beside it is missing" in quickly(*WITH_ROSTER, status=2).err
    Path("grades/results.json").unlink()
    assert "had no record.json, so it was not read" in quickly(*WITH_ROSTER).out


def test_the_last_release_s_results_open_with_their_corrections(quickly):
    shutil.copytree(Path(__file__).with_name("results-1.1"), "grades")
    type_in("exampleada", total="2.5")
    Path("sheet.csv").write_text(SHEET.format(3))
    flags = *WITH_ROSTER, "--late", "10", "--regrade", "12"
    Path("hw/exampleada_11_901_multiAgents.py").rename("ada.py")
    assert f"lacks {ADA}" in quickly(*flags, status=2).err
    hand_in(
        {"exampleada_11_901_multiAgents.py": RIGHT, "samplebo_LATE_12_902_multiAgents.py": RIGHT}
    )
    moved = json.loads(quickly(*flags, "--json").out)["moved"]
    assert [(each["student"], each["before"], each["after"]) for each in moved] == [(ADA, 3, 2.5)]
    assert totals() == {ADA: 2.5, BO: 2.7}
