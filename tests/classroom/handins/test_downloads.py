"""Whose files are whose. A file's content says what it is, so no code has to run."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minimaze.classroom.handins import parcels
from minimaze.classroom.handins.downloads import open_class
from minimaze.classroom.handins.parcels import pack, read_files, unpack

UUID = "0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f"


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(files, as_folder=False, wanted=("multiAgents.py",), **more):
    """Each row's hand-in and parcel. `@` in a name stands for multiAgents."""
    files = {name.replace("@", "multiAgents"): content for name, content in files.items()}
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "class.zip")
        source.write_bytes(zip_bytes(files))
        if as_folder:
            with zipfile.ZipFile(source) as archive:
                archive.extractall(source := Path(scratch, "class"))
        with open_class(source, wanted, **more) as download:
            rows = {each.student: (each, pack(each, wanted)) for each in download.hand_ins}
            assert len(rows) == len(download.hand_ins)
            return rows


def graded(files, **more):
    found = read(files, **more).items()
    return {
        name: parcel.problem or parcel.files[parcel.main].decode() for name, (_, parcel) in found
    }


def beside(parcel, name):
    return parcel.files[str(Path(parcel.main).with_name(name).as_posix())].decode()


NAMES = ["Li", "Li Wei", "Zoë O'Test", "Ann-Marie de la Sample", "Late Example", "名 前", "Team 2"]
NAMES += ["Old Sample", "Test Student", ". Ravi"]
SPARES = [
    "old_multiAgents.py",
    "Copy of multiAgents.py",
    "multiAgents_backup.py",
    "notes: why?.txt",
]
SPARES += ["x" * 300 + ".txt", "2024_10_report.pdf", "gradebook.csv", "._multiAgents.py"]


@st.composite
def students(draw):
    """Each has a name, an id, and uploads. The last upload's work and helper are the right ones."""
    ids = draw(st.lists(st.integers(100, 999_999), min_size=1, max_size=5, unique=True))
    people = []
    for id in ids:
        main = draw(st.sampled_from(["multiAgents.py", "MultiAgent.py", "20241234_multiAgents.py"]))
        files = {main: f"work {id}", "helper.py": f"helper {id}"}
        files |= dict.fromkeys(draw(st.sets(st.sampled_from(SPARES), max_size=3)), "spare")
        uploads = [files]
        if draw(st.booleans()):
            uploads.insert(0, {main: "earlier", "helper.py": "earlier"})
        if draw(st.booleans()):
            folder = draw(st.sampled_from(["", "hw/", "a b/c/", "starter code/"]))
            litter = {".git/multiAgents.py": "", "env/pyvenv.cfg": "", "env/multiAgents.py": ""}
            archive = draw(st.sampled_from(["project.zip", "Archive.zip", "test.zip"]))
            uploads = [
                {archive: zip_bytes({folder + n: c for n, c in (each | litter).items()})}
                for each in uploads
            ]
        people.append((draw(st.sampled_from(NAMES)), id, uploads))
    return people


def canvas(people, anonymous=False):
    file_id = 7_000_000
    for name, id, uploads in people:
        start = "team_2" if name == "Team 2" else "".join(filter(str.isalnum, name.lower()))
        late = "LATE_" if id % 3 == 0 else ""
        start = f"{late}anon_{id:05x}" if anonymous else f"{start}_{late}{id}"
        for number, upload in enumerate(uploads):
            again = f"-{UUID if id % 2 else number}" if number else ""
            for file, content in upload.items():
                file_id += 1
                stem, _, ending = file.rpartition(".")
                yield f"{start}_{file_id}_{stem}{again}.{ending}", content


def moodle(people):
    joint = ["_/", "/", "_"][people[0][1] % 3]
    for name, id, uploads in people:
        for file, content in uploads[-1].items():
            yield f"{name}_{id}_assignsubmission_file{joint}{file}", content
        yield f"{name}_{id}_assignsubmission_onlinetext{joint}onlinetext.html", ""


def blackboard(people):
    for name, id, uploads in people:
        for day, upload in enumerate(uploads, start=9):
            start = f"HW_2_10_s_{id}_attempt_2026-10-{day:02}-12-00-00"
            yield f"{start}.txt", f"Name: {name} (s_{id})\r\nAssignment: HW_2_10\r\n"
            yield from ((f"{start}_{file}", content) for file, content in upload.items())


def brightspace(people):
    yield "index.html", ""
    for name, id, uploads in people:
        for time, upload in zip(
            ["Sep 30, 2026 926 PM", "Oct 1, 2026 1205 AM"], uploads, strict=False
        ):
            yield from ((f"{id}-55 - {name} - {time}/{file}", c) for file, c in upload.items())


def gradescope(people):
    metadata = ""
    for name, id, uploads in people:
        metadata += f"submission_{id}:\n  :submitters:\n  - :name: {json.dumps(name)}\n"
        metadata += f"    :sid: '0{id}'\n  :created_at: 2026-10-01 05:41:19.512000000 Z\n"
        for file, content in uploads[-1].items():
            yield f"assignment_7_export/submission_{id}/{file}", content
    yield "assignment_7_export/submission_metadata.yml", metadata


def folders(people):
    for name, id, uploads in people:
        yield from ((f"{name} {id}/{file}", content) for file, content in uploads[-1].items())


PLATFORMS = {
    canvas: str,
    (lambda people: canvas(people, anonymous=True)): lambda id: f"{id:05x}",
    moodle: str,
    blackboard: lambda id: f"s_{id}",
    brightspace: str,
    gradescope: lambda id: f"0{id}",
    folders: lambda id: "",
}


@pytest.mark.parametrize("export", PLATFORMS)
@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(students(), st.sampled_from(["bare", "folder", "zip"]))
def test_every_student_has_one_row_from_the_right_file(export, people, wrapper):
    files = dict(export(people))
    if wrapper == "folder" and (export != folders or people[1:]):
        files = {f"hw 2/{name}": content for name, content in files.items()} | {"list.xlsx": ""}
    elif wrapper == "zip" and (export != folders or people[1:]):
        files = {"submissions.zip": zip_bytes(files), "classlist.txt": ""}
    known = {str(id) for _, id, _ in people}
    rows = read(files, known_ids=known).values()
    found = [(h.id, p.problem or p.files[p.main].decode(), beside(p, "helper.py")) for h, p in rows]
    right = [(PLATFORMS[export](id), f"work {id}", f"helper {id}") for _, id, _ in people]
    assert sorted(found) == sorted(right)


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize(
    ("files", "rows"),
    [
        (
            {"li_@.py": "1", "li_wei.zip": zip_bytes({"multiAgents.py": "2"})},
            {"li": "1", "li_wei": "2"},
        ),
        (
            {
                "a_11_901_@.py": "1",
                "a_11_901_@ (1).py": "1",
                "b_12_902_@.py": "2",
                "b_12_903_@ (1).py": "0",
            },
            {"a": "1", "b": "2"},
        ),
        ({"hw_2_1001_@.py": "1", "hw_2_1002_@.py": "2"}, {"hw_2_1001": "1", "hw_2_1002": "2"}),
        (
            {"ada_2026_10_@.py": "1", "bo_2026_10_@.py": "2"},
            {"ada_2026_10": "1", "bo_2026_10": "2"},
        ),
        ({"a_@.py": "1", "a_@ (1).py": "1", "Copy of a_@.py": "0", "a_@_old.py": "0"}, {"a": "1"}),
        ({"a_@.py": "1", "a_@ (1).py": "2"}, {"a": "1", "a (a_multiAgents (1).py)": "2"}),
        ({"a/@.py": "1", "a (1)/@.py": "1", "team-1/@.py": "2"}, {"a": "1", "team-1": "2"}),
        (
            {"a/@.py": "1", "a/@ (1).py": "0", "b/@ (2).py": "2", "b/@ (1).py": "0"},
            {"a": "1", "b": "2"},
        ),
        (
            {
                "gradebook.csv": "",
                "feedback/a.html": "",
                "earlier/gradebook.csv": "",
                "a/@.py": "1",
            },
            {"a": "1"},
        ),
        (
            {"hw/gradebook.csv": "", "hw/@.py": "0", "hw/a/@.py": "1", "hw/b/@.py": "2"},
            {"a": "1", "b": "2", "multiAgents": "0"},
        ),
        (
            {"s1/a/@.py": "1", "s1/b/@.py": "2", "s2/c_@.py": "3", "s2/d_@.py": "4"},
            dict(zip("abcd", "1234", strict=True)),
        ),
        (
            {"a/@.py": "1", "a/minimaze/__init__.py": "", "b/minimaze/@.py": "2"},
            {"a": "1", "b": "2"},
        ),
        ({"a/x/@.py": "1", "a/y/@.py": "1", "b/@.py": "2"}, {"a": "1", "b": "2"}),
        (
            {"a.zip": zip_bytes({"in.zip": zip_bytes({"p/multiAgents.py": "1"})}), "b_@.py": "2"},
            {"a": "1", "b": "2"},
        ),
        ({"team_2_11_901_@.py": "1", "team_3_12_902_@.py": "2"}, {"team_2": "1", "team_3": "2"}),
        (
            {"cs_188_1001_a_@.py": "1", "cs_188_1002_b_@.py": "2"},
            {"cs_188_1001_a": "1", "cs_188_1002_b": "2"},
        ),
        (
            {"hw_2_1001_@.py": "1", "hw_2_1002_p/@.py": "2"},
            {"hw_2_1001": "1", "hw_2_1002_p": "2"},
        ),
        ({"a_11_9001_2_10_@.py": "1"}, {"a": "1"}),
        ({"a_1_901_@.py": "1", "a_1_902_._@.py": ""}, {"a": "1"}),
        ({"ada_11_901_@.py": "0", "ada_11_902_ada_@.py": "1"}, {"ada": "1"}),
        (
            {"a_11_901_p.rar": "", "a_11_901_p/@.py": "1", "late/b_12_902_@Final.py": "2"},
            {"a": "1", "b": "2"},
        ),
        (
            {"a_11_901_@.py": "1", "a_11_902_log_2026-10-01-12-00-00.txt": ""},
            {"a": "1"},
        ),
        (
            {"hw/a/@.py": "1", "hw/b/@.py": "2", "@.py": "0", "list.csv": ""},
            {"a": "1", "b": "2", "multiAgents": "0"},
        ),
        (
            {"a/@.py": "1", "late/b/@.py": "2", "late/c/@.py": "3", "late/d_@.py": "4"},
            dict(zip("abcd", "1234", strict=True)),
        ),
        (
            {"a/v1/@.py": "1", "a/v2/@.py": "1", "a/v3/@.py": "1", "b/@.py": "2"},
            {"a": "1", "b": "2"},
        ),
        (
            {"team_2_1001_90001_@.py": "1", "team_3_1002_90002_@.py": "2"},
            {"team_2": "1", "team_3": "2"},
        ),
        (
            {
                "ann/multiAgent.py": "1",
                "bo/@_final.py": "2",
                "bo/multiagentTestClasses.py": "",
                "cy/hw/MultiAgents.PY": "3",
                "cy/@_old.py": "",
                "@_di.py": "4",
                "fay/@.py": "6",
                "fay.zip": zip_bytes({"multiAgents.py": "7"}),
                "README.md": "",
                "pacman.py": "",
                "last term/gradebook.csv": "",
            },
            {"ann": "1", "bo": "2", "cy": "3", "di": "4", "fay": "6", "fay (fay.zip)": "7"},
        ),
        (
            {
                "doejo_11_901_@-1.py": "1",
                "doejo_LATE_12_903_jo_@.py": "2",
                "roe_13_904_p.zip": zip_bytes(
                    {"p/multiAgents.py": "3", "__MACOSX/p/._multiAgents.py": ""}
                ),
                "Jose\u0301 Li_21_assignsubmission_file_/@.py": "4",
                "Ann Wu_22_assignsubmission_file_multiagents.py": "5",
            },
            {"doejo (11)": "1", "doejo (12)": "2", "roe": "3", "José Li": "4", "Ann Wu": "5"},
        ),
    ],
)
def test_names_as_people_give_them(files, rows, as_folder):
    assert graded(files, as_folder=as_folder) == rows


def test_two_readings_are_said():
    rows = read({"hw_2_1001_@.py": "", "hw_2_1002_@.py": "", "li_@.py": "", "li_wei.pdf": ""})
    assert "Canvas" in rows["hw_2_1002"][0].doubts[0]
    assert "li_wei.pdf was taken as theirs" in rows["li"][0].doubts[0]


def test_a_roster_settles_whether_names_are_canvas_s():
    files = {"a_11_901_@.py": "0", "a_11_902_@.py": "1"}
    assert graded(files, known_ids={"11"}) == {"a": "1"}
    assert graded(files, known_ids={"11", "901"}) == {"a_11_901": "0", "a_11_902": "1"}


def test_helpers_import_under_their_own_names():
    rows = read({"Ed_@.py": "", "ed_search.py": "1", "Ed_Li_@.py": "", "Ed_Li_search.py": "2"})
    assert [beside(parcel, "search.py") for _, parcel in rows.values()] == ["1", "2"]


def test_a_later_upload_of_only_what_changed():
    first, second, third = (f"7-5 - Ada Example - Oct {day}, 2026 926 PM/" for day in (9, 10, 11))
    project = zip_bytes({"hw/multiAgents.py": "0", "hw/a.py": "0", "hw/b.py": "kept"})
    files = {first + "hw.zip": project, second + "@_final.py": "new", second + "a.py": "new"}
    _, parcel = read(files | {third + "report.pdf": "", third + "old_@.py": ""})["Ada Example"]
    assert [beside(parcel, name) for name in (parcel.main, "a.py", "b.py")] == [
        "new",
        "new",
        "kept",
    ]
    assert parcel.notes == [
        f"Graded {second}multiAgents_final.py, and passed over {first}hw.zip/hw/multiAgents.py "
        f"and {third}old_multiAgents.py."
    ]


def test_a_report_that_follows_does_not_make_the_code_late():
    start = "HW_ada_attempt_2026-10-0{}-12-00-00_"
    _, parcel = read({start.format(1) + "@.py": "", start.format(5) + "report.pdf": ""})["ada"]
    assert parcel.time.day == 1


def test_several_wanted_files_get_their_plain_names():
    files = {"ada_search.py": "1", "ada_searchAgents.py": "2", "bo/searchAgents (1).py": "3"}
    rows = read(files, wanted=("search.py", "searchAgents.py"))
    assert beside(rows["ada"][1], "searchAgents.py") + beside(rows["ada"][1], "search.py") == "21"
    assert rows["bo"][1].files["searchAgents.py"] == b"3"


def test_any_file_is_work_where_none_is_wanted(tmp_path):
    for name in ("ada.json", "bo/answers.txt", "bo/more.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    with open_class(tmp_path, ()) as download:
        found = {each.student: list(read_files(each)) for each in download.hand_ins}
    assert found == {"ada": ["ada.json"], "bo": ["answers.txt", "more.txt"]}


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
    main = "é" * 200 + "_multiAgents.py"
    files = {f"ada/{name}": "" for name in names} | {f"ada/{main}": "1", "bo/@.py": ""}
    assert unpack(read(files)["ada"][1], tmp_path).read_text() == "1"
    assert not any(set(path.name) & set(':?"') for path in tmp_path.rglob("*"))


def test_only_a_hand_in_that_was_seen_whole_earns_0(monkeypatch):
    monkeypatch.setattr(parcels, "MAX_HAND_IN_BYTES", 1000)
    rows = read({
        "essay_11_901_essay.pdf": "", "text_12_text.html": "",
        "broken_14_905_project.zip": "not a zip", "rar_15_906_project.rar": "",
        "old_19_911_old_@.py": "", "old_19_912_new.7z": "",
        "HW_again_attempt_2026-10-01-12-00-00_@.py": "",
        "HW_again_attempt_2026-10-02-12-00-00_p.zip": "cut short",
        "link_21_link.html": "", "named_22_914_hw2.py": "class MinimaxAgent(Agent): pass",
        "given_23_915_ghostAgents.py": "class GhostAgent(Agent): pass",
        "inner_20_913_p.zip": zip_bytes({"hw/p.tar.gz": ""}),
        "tie_16_907_a_@.py": "a", "tie_16_908_b_@.py": "b", "huge_17_909_@.py": "#" * 2000,
        "tools_18_910_p.zip": zip_bytes({"multiAgents.py": "", ".venv/big": "0" * 2000}),
    })  # fmt: skip
    assert (rows.pop("tools")[1].problem, rows.pop("huge")[1].is_sure) == ("", False)
    assert {name: (p.is_sure, p.problem[:22]) for name, (_, p) in rows.items()} == {
        "essay": (True, "no multiAgents.py was "),
        "text": (True, "no multiAgents.py was "),
        "broken": (False, "cannot read broken_14_"),
        "rar": (False, "rar_15_906_project.rar"),
        "old": (False, "old_19_912_new.7z is n"),
        "again": (False, "cannot read HW_again_a"),
        "link": (False, "there is no multiAgent"),
        "named": (False, "there is no multiAgent"),
        "given": (True, "no multiAgents.py was "),
        "inner": (False, "inner_20_913_p.zip/hw/"),
        "tie": (False, "cannot tell whether to"),
    }
