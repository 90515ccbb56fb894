"""A platform's sheet goes in, and comes out the same but for the marks."""

import csv
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from classroom.handins.classes import read, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.marks.feedback import Feedback, feedback_zip
from minimaze.classroom.marks.upload import Mark, mark_column
from minimaze.errors import MinimazeError

# Between « and » is what filling in adds: 3 of 4 points for the first row, and 0 for the second.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 2 (501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Example, Zoë",11,0071,zexample,A,«7.5»,81.20
"Sample, Bo",12,0072,bsample,A,«0»,
"Absent, Cy",13,0073,cabsent,A,9.00,90.00
"""
CANVAS_WITH_COMMAS = """\
LastName;FirstName;ID;Section;HW 2 (501)
Muted;;;;
Points Possible;;;;1.000,50
Example;Zoë;11;A;«750,38»
Sample;Bo;12;A;«0»
Absent;Cy;13;A;
"""
MOODLE = """\
\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Zoë Example",Submitted,«75»,100.00,Yes,"Friday, 2 October 2026, 9:00 PM",-,\
«Autograder: a &lt; b»
"Participant 12","Bo Sample",Submitted,«0»,100.00,Yes,"Thursday, 1 October 2026, 9:00 PM",-,\
"Well, ""done""
on time.« Autograder: none»"
"Participant 13","Cy Absent","No submission",,100.00,Yes,-,-,
"""
GERMAN_MOODLE = """\
ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Bewertung kann geändert werden",\
"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)","Feedback als Kommentar"
Teilnehmer/in11,"Zoë Example",Abgegeben,«"7,5"»,"10,00",Ja,-,-,«Autograder: a &lt; b»
Teilnehmer/in12,"Bo Sample",Abgegeben,«0»,"10,00",Ja,-,-,«Autograder: none»
Teilnehmer/in13,"Cy Absent",Nichts,,"10,00",Ja,-,-,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 20 Score] |8"\t\
"HW (2) [Total Pts: 20 Score] |9"\t"Feedback to Learner"
"Example"\t"Zoë"\t"zexample"\t""\t"«15»"\t"«Autograder: a &lt; b»"
"Sample"\t"Bo"\t"bsample"\t""\t"«0»"\t"«Autograder: none»"
"Absent"\t"Cy"\t"cabsent"\t""\t"Needs Grading"\t""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,HW 2 Points Grade <Numeric MaxPoints:8 Weight:50>,\
End-of-Line Indicator
#0071,#zexample,Example,Zoë,«6»,#
#0072,#bsample,Sample,Bo,«0»,#
#0073,#cabsent,Absent,Cy,,#
"""
PLAIN = "Class list\n\nName,Email,Mark\nZoë Example,z@example.org,«3»\nBo Sample,b@example.org,«0»"
MOODLE_GRADEBOOK = """\
"First name",Surname,"ID number",Institution,"Email address","Assignment: HW 2 (Real)",\
"Assignment: HW 2 (Feedback)","Course total (Real)","Last downloaded from this course"
Zoë,Example,,,z@example.org,-,,-,1790000000
"""
SHEETS = [CANVAS, CANVAS_WITH_COMMAS, MOODLE, GERMAN_MOODLE, BLACKBOARD, BRIGHTSPACE, PLAIN]


def blank(sheet):
    return "".join(part.rpartition("»")[2] for part in sheet.split("«"))


def filled(sheet):
    return sheet.replace("«", "").replace("»", "")


@pytest.fixture
def roster(tmp_path):
    def write_and_read(sheet, old="", new="", **more):
        (tmp_path / "sheet.csv").write_bytes(blank(sheet).replace(old, new).encode())
        return read_roster(tmp_path / "sheet.csv", **more)

    return write_and_read


@pytest.mark.parametrize("sheet", SHEETS, ids=range(len(SHEETS)))
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_only_the_marks_change(sheet, encoding, end, tmp_path):
    def saved(text):
        text = text if encoding == "utf-8" else text.removeprefix("\ufeff")
        return text.replace("\n", end).encode(encoding)

    (tmp_path / "sheet.csv").write_bytes(saved(blank(sheet)))
    roster = read_roster(tmp_path / "sheet.csv")
    column = mark_column(roster)
    first, second, *_ = roster.students
    assert "Zoë" in first.name
    marks = {first.id: Mark(0.75 * (column.maximum or 4), "a < b"), second.id: Mark(0, "none")}
    assert column.upload(marks) == (saved(filled(sheet)), [])
    assert column.upload({}).data == saved(blank(sheet))
    assert column.warnings == [] or (encoding == "utf-16" and "UTF-8" in column.warnings[0])


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.text(' ,;\t"\n\réa1=', max_size=6), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_in_other_cells_is_read_as_the_csv_module_does(
    tmp_path_factory, names, delimiter, quoting
):
    rows = [["Student", "ID", "Section", "HW (1)"], ["Points Possible", "", "", "4"]]
    rows += [[name, str(id), name, ""] for id, name in enumerate(names)]
    path, text = Path(tmp_path_factory.getbasetemp(), "any.csv"), io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    path.write_bytes(text.getvalue().encode())
    roster = read_roster(path)
    upload = mark_column(roster).upload({roster.students[-1].id: Mark(2)})
    rows[-1][-1] = "2"
    written = io.StringIO(upload.data.decode(), newline="")
    assert list(csv.reader(written, delimiter=delimiter)) == rows


def test_cells_that_stay_and_marks_that_are_replaced_are_listed(roster):
    sheet = roster(CANVAS.replace("«0»", "N/A"), "A,,81", "A,EX,81")
    upload = mark_column(sheet).upload(dict.fromkeys(["11", "12", "13"], Mark(12.5)))
    rows = list(csv.reader(upload.data.decode().splitlines()))
    assert [row[5] for row in rows[3:]] == ["EX", "N/A", "12.5"]
    assert [remark.rpartition(": ")[2] for remark in upload.remarks] == [
        "Example, Zoë (11)",
        "Sample, Bo (12)",
        "Absent, Cy (13)",
        "Absent, Cy (13)",
    ]
    upload = mark_column(roster(filled(MOODLE))).upload({"12": Mark(125, "new")})
    assert "as Moodle skips" in upload.remarks[1]
    assert b"Submitted,100,100.00" in upload.data and b'on time. Autograder: new"' in upload.data


@pytest.mark.parametrize(
    ("sheet", "name"),
    [
        ("Student,ID,SIS Login ID,Section,HW (1)\nPoints Possible,,,,4\nAda Li,,x7,A,", "Ada Li"),
        ("UID,Name,Mark\nx7,Ada Li,", "Ada Li"),
        ("NetID,Surname,First name,Mark\nx7,Li,Ada,", "Ada Li"),
        ("Registration Number,Surname,Name,Mark\nx7,Li,Ada,", "Ada Li"),
        ("ID,Email,Surname,Tutor,Mark\n,x7,Li,Bo,", "Li"),
    ],
)
def test_ids_and_names_under_other_titles(roster, sheet, name):
    column = mark_column(roster(sheet))
    assert [(each.id, each.name) for each in column.roster.students] == [("x7", name)]
    assert column.upload({"x7": Mark(3)}).data.decode() == f"{sheet}3"
    assert read({"adali_5_901_@.py": 7}, sheet).marks.get("Ada Li", 7) == 7


def test_a_flag_names_any_other_id_column(roster):
    sheet = "Matrikel,Punkte\n20261234,"
    with pytest.raises(MinimazeError, match="--id-column"):
        roster(sheet)
    assert mark_column(roster(sheet, id_column="matrikel")).roster.students[0].id == "20261234"
    with pytest.raises(MinimazeError, match="no columns for marks"):
        mark_column(roster("Name,Matrikel\nAda,20261234"))


def test_a_workbook_is_read_as_its_csv_is(tmp_path):
    book, rows = openpyxl.Workbook(), list(csv.reader(blank(CANVAS).splitlines()))
    for row in rows:
        book.active.append([int(cell) if cell in ("11", "12") else cell or None for cell in row])
    book.save(tmp_path / "sheet.xlsx")
    column = mark_column(read_roster(tmp_path / "sheet.xlsx"))
    assert (column.maximum, column.warnings) == (10, [])
    upload = column.upload({"11": Mark(7.5), "12": Mark(0)})
    assert upload.data.decode().splitlines() == filled(CANVAS).splitlines()


def test_feedback_suits_the_name_that_canvas_shows_it_under():
    files = {"a_11_901_@.py": 1, "a_11_902_report.pdf": "", "b_12_903_p.zip": zipped({"@.py": 1})}
    students = read(files | {"Cy_13_assignsubmission_file/@.py": 1}).students.values()
    feedback = {each.feedback_name: Feedback("<p>Good", "q1: 3/3\nGood") for each in students}
    with zipfile.ZipFile(io.BytesIO(feedback_zip(feedback.items()))) as archive:
        code = archive.read("student_11_901_multiAgents.py").decode()
        inner = zipfile.ZipFile(archive.open("student_12_903_p.zip")).read("feedback.html")
        assert inner == archive.read("Cy_13_assignsubmission_file/feedback.html") == b"<p>Good"
    assert code.endswith("# q1: 3/3\n# Good\n") and "<" not in code


@pytest.mark.parametrize(
    ("sheet", "old", "new", "name", "words"),
    [
        (
            CANVAS,
            "Current Score",
            "HW 3 (502)",
            None,
            'has 2 columns for marks: "HW 2 (501)" and "HW 3',
        ),
        (CANVAS, "Current Score", "HW 2 (502)", "hw 2", "has 2 columns that fit 'hw 2'"),
        (CANVAS, "", "", "HW 3", 'has no columns that fit \'HW 3\'. It has "Student", "ID"'),
        (CANVAS, "", "", "ID", "has no columns that fit"),
        (CANVAS, ",12,", ",11,", None, "line 5: 11 is on line 4 too"),
        (CANVAS, ",12,0072,bsample,", ",,,,", None, "line 5: the row of Sample, Bo has no ID"),
        (
            CANVAS,
            ",11,",
            ",1.1E+01,",
            None,
            "line 4: the row of Example, Zoë has '1.1E+01' as its ID",
        ),
        (CANVAS, '"Absent, Cy"', "Absent, Cy", None, "line 6: the row of Absent has 8 cells"),
        (CANVAS, "cabsent,A,9.00,", "", None, "line 6: the row of Absent, Cy has 4 cells"),
        (CANVAS, 'Bo",12', "Bo,12", None, "line 5: the quotes"),
        (CANVAS, "10.00", '"1,000"', None, "line 3: cannot read the maximum '1,000'"),
        (MOODLE, "100.00,Yes,-", "50,Yes,-", None, "line 5: its maximum is '50'"),
        (
            "a,b\n1,2\n",
            "",
            "",
            None,
            "Username or Name (`grade` takes another by --id-column). Its columns are a and b.",
        ),
        (BRIGHTSPACE, "Cy,,#", "Cy,,", None, "line 4: the row of 0073 needs #"),
        ("Name,Mark\n", "", "", None, "lists no students"),
        ("PK\3\4", "", "", None, "Save the sheet as CSV"),
    ],
)
def test_a_bad_sheet_is_named(roster, sheet, old, new, name, words):
    with pytest.raises(MinimazeError, match=r"sheet\.csv") as error:
        mark_column(roster(sheet, old, new), name)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("sheet", "old", "new", "name", "words"),
    [
        (CANVAS, "", "", "Current Score", "Canvas will ignore Current Score: it is read only"),
        (CANVAS, "HW 2", "Final Points", "501", "its title holds 'Final Points'"),
        (CANVAS, "10.00", "0.00", None, "states no maximum"),
        (BLACKBOARD, "", "", "Total", "it is calculated"),
        (BLACKBOARD, "Pts: 20 Score", "Pts: 20 Percentage", None, "the marks are points"),
        (CANVAS_WITH_COMMAS, ";", "\t", None, "Canvas will refuse this sheet: it must be saved as"),
        (CANVAS, "Student,ID", "student,id", None, "it must start with Student, ID"),
        (CANVAS, "Student,ID", "Name,ID", None, "it must start with Student, ID"),
        (CANVAS, "Section", "Class", None, "it must start with Student, ID"),
        (CANVAS, "Student,ID", "Week 2\nStudent,ID", None, "its header must be the first line"),
        (MOODLE, "Identifier", "identifier", None, "Moodle will refuse this sheet: it needs Id"),
        (MOODLE, "modified (grade)", "graded", None, "it needs Last modified (grade)"),
        (MOODLE_GRADEBOOK, "", "", None, "tick Offline grading worksheet"),
        (MOODLE, "Yes,-", "No,-", None, "locked grades (1): Cy Absent (13)"),
    ],
)
def test_a_column_that_would_not_take_the_marks_gets_a_warning(
    roster, sheet, old, new, name, words
):
    assert words in mark_column(roster(sheet, old, new), name).warnings[0]
