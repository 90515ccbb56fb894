"""A platform's sheet goes in, and comes out the same but for the marks."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minimaze.classroom.handins.matching import match_rows
from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.handins.submissions import HandIn, Person, Platform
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
SHEETS = [CANVAS, CANVAS_WITH_COMMAS, MOODLE, GERMAN_MOODLE, BLACKBOARD, BRIGHTSPACE, PLAIN]


def blank(sheet):
    return "".join(part.rpartition("»")[2] for part in sheet.split("«"))


def filled(sheet):
    return sheet.replace("«", "").replace("»", "")


@pytest.fixture
def roster(tmp_path):
    def read(sheet, old="", new=""):
        (tmp_path / "sheet.csv").write_bytes(blank(sheet).replace(old, new).encode())
        return read_roster(tmp_path / "sheet.csv")

    return read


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
    assert column.fill({first: Mark(3, 4, "a < b"), second: Mark(0, 4, "none")}) == []
    assert (roster.table.as_bytes(), column.warnings) == (saved(filled(sheet)), [])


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
    mark_column(roster).fill({roster.students[-1]: Mark(1, 2)})
    rows[-1][-1] = "2"
    written = io.StringIO(roster.table.as_bytes().decode(), newline="")
    assert list(csv.reader(written, delimiter=delimiter)) == rows


def rows_of(roster, *hand_ins):
    return [[each.id for each in rows] for rows in match_rows(roster, list(hand_ins)).rows.values()]


def test_an_id_decides_where_there_is_one(roster):
    swapped, gone = (
        HandIn("samplebo", [], Platform.CANVAS, "11"),
        HandIn("absentcy", [], Platform.CANVAS, "99"),
    )
    assert rows_of(roster(CANVAS), swapped, gone) == [["11"], []]
    assert "samplebo has the id of Example" in match_rows(roster(CANVAS), [swapped]).warnings[0]
    team = [Person("Bo Sample", ("71",)), Person("Cy Absent", ("5", "c@example.org"))]
    assert rows_of(roster(CANVAS), HandIn("team", [], Platform.GRADESCOPE, "12", team)) == [["11"]]
    said = match_rows(roster(CANVAS), [HandIn("team", [], Platform.GRADESCOPE, "12", team)])
    assert said.warnings == ["Cy Absent, of team, has no row."]
    login = HandIn(
        "BSample", [], Platform.BLACKBOARD, "BSample", [Person("Cy Absent", ("BSample",))]
    )
    assert rows_of(roster(BLACKBOARD), login) == [["bsample"]]
    numbered = roster("Last Name,Username,Student ID,HW |9\nA,7,8,\nB,b,7,\nC,c,9,")
    logins = [HandIn(id, [], Platform.BLACKBOARD, id, [Person(id, (id,))]) for id in "79"]
    assert rows_of(numbered, *logins) == [["7"], ["c"]]


def test_ids_in_a_plain_sheet_or_a_plain_name(roster):
    plain = roster("Name,ID,Mark\nAda,1001,\nAda,2026,\nBo,12345,")
    canvas = [HandIn("ada", [], Platform.CANVAS, "2026"), HandIn("bo", [], Platform.CANVAS, "7")]
    assert rows_of(plain, *canvas) == [["2026"], []]
    named = [HandIn(name, []) for name in ("hw_2026_1001", "hw_2026_1002")]
    assert rows_of(plain, *named) == [["1001"], []]
    assert rows_of(roster(CANVAS), HandIn("anon_00011", [], Platform.CANVAS, "00011")) == [[]]


def test_a_name_serves_only_where_it_fits_one_row(roster):
    named = [HandIn(name, []) for name in ("zoe_example", "samplebo", "cabsent", "Bo")]
    assert rows_of(roster(CANVAS), *named) == [["11"], ["12"], ["13"], []]
    namesakes = match_rows(roster(CANVAS, "Absent, Cy", "Sample, Bo"), [HandIn("Bo Sample", [])])
    assert (namesakes.rows, namesakes.warnings) == (
        {"Bo Sample": []},
        ["Bo Sample fits lines 5 and 6, so none is filled."],
    )


def test_brightspace_s_own_numbers_are_not_taken_for_the_sheet_s(roster):
    def hand_ins(*ids):
        names = "Zoë Example", "Bo Sample", "Cy Renamed"
        return [HandIn(n, [], Platform.BRIGHTSPACE, id) for n, id in zip(names, ids, strict=True)]

    assert rows_of(roster(BRIGHTSPACE), *hand_ins("72", "5", "6")) == [["0071"], ["0072"], []]
    assert rows_of(roster(BRIGHTSPACE), *hand_ins("71", "72", "73")) == [
        ["0071"],
        ["0072"],
        ["0073"],
    ]


def test_a_moodle_group_s_id_is_not_a_student_s(roster):
    sheet = roster(MOODLE.replace("Status", "Group").replace("Submitted", "Team 1"))
    groups = (
        HandIn("Team 1", [], Platform.MOODLE, "13"),
        HandIn("Team 2", [], Platform.MOODLE, "11"),
    )
    assert rows_of(sheet, *groups) == [["11", "12"], []]
    sheet = roster(MOODLE.replace("Status", "Group").replace("Submitted", "Bo Sample"))
    assert rows_of(sheet, HandIn("Bo Sample", [], Platform.MOODLE, "13")) == [["11", "12"]]


def test_excused_earlier_and_extra_marks_are_listed(roster):
    sheet = roster(CANVAS, "A,,81", "A,EX,81")
    remarks = mark_column(sheet).fill(dict.fromkeys(sheet.students, Mark(5, 4)))
    assert [each.row[5] for each in sheet.students] == ["EX", "12.5", "12.5"]
    assert remarks[:2] == [
        "Left as excused (1): Example, Zoë (11)",
        "An earlier mark was replaced (1): Absent, Cy (13)",
    ]
    sheet = roster(filled(MOODLE))
    assert "as Moodle skips" in mark_column(sheet).fill({sheet.students[1]: Mark(5, 4, "new")})[1]
    assert sheet.students[1].row.cells[3::5] == ["100", 'Well, "done"\non time. Autograder: new']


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
        (CANVAS, ",12,", ",,", None, "line 5: the row of Sample, Bo has no ID"),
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
        (CANVAS, "10.00", '"1,000"', None, "line 3: cannot scale marks to the maximum '1,000'"),
        (MOODLE, "100.00,Yes,-", "50,Yes,-", None, "line 5: its maximum is '50'"),
        (
            "a,b\n1,2\n",
            "",
            "",
            None,
            "a column named ID, Username or Name. Its columns are a and b.",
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
        (MOODLE, "Yes,-", "No,-", None, "locked grades (1): Cy Absent (13)"),
    ],
)
def test_a_column_that_would_not_take_the_marks_gets_a_warning(
    roster, sheet, old, new, name, words
):
    assert words in mark_column(roster(sheet, old, new), name).warnings[0]
