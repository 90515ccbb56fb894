"""Split a class's folder or zip into hand-ins.

File names in a platform's format are read first. Other names are looked up in the roster. If a
folder could be one student's or several students', each piece of work gets its own row and the
instructor is asked. An extra row is easy to fix, but nobody notices a lost student.
"""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from minimaze.classroom.handins import platforms
from minimaze.classroom.handins.archives import TOP, DownloadFolder, Entry, open_zip
from minimaze.classroom.handins.authors import group_by_author
from minimaze.classroom.handins.entries import (
    author_of,
    holds_work,
    is_class_list,
    is_container,
    is_named_work,
    without_instructor_files,
)
from minimaze.classroom.handins.matching import Matcher, is_version, shared_words
from minimaze.classroom.handins.platforms import HandIn, Platform
from minimaze.classroom.handins.questions import Answers, OpenQuestion, Topic
from minimaze.classroom.handins.roster import RosterRow
from minimaze.errors import MinimazeError
from minimaze.grading import student_file as rule
from minimaze.grading.student_file import Expected

MAX_DEPTH = 5  # folders and zips around a student's own


@dataclass
class FolderContents:
    """What a folder holds: hand-ins, files that are nobody's work (`strays`), and questions."""

    hand_ins: list[HandIn] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    questions: list[OpenQuestion] = field(default_factory=list)

    def add(self, other: "FolderContents") -> None:
        self.hand_ins += other.hand_ins
        self.strays += other.strays
        self.questions += other.questions


@dataclass
class DownloadReader:
    """Finds the hand-ins in a download. The zips that it opens stay open until `stack` closes."""

    expected: Expected
    matcher: Matcher
    answers: Answers
    stack: ExitStack

    def read(self, folder: DownloadFolder, depth: int = 0, is_class: bool = True) -> FolderContents:
        """Return the hand-ins in a folder. If `is_class` is false, it may be one student's."""
        # 1. Names in a platform's format say whose they are.
        entries = sorted(folder.entries(), key=lambda entry: (len(entry.name), entry.name))
        found = self._from_platforms(entries)
        taken = {entry for each in found.hand_ins for entry in each.entries}
        entries = without_instructor_files([entry for entry in entries if entry not in taken])
        entries = [entry for entry in entries if str(entry.path) not in self.answers.ignore]

        # 2. A folder or zip that holds several students' work is opened up.
        people = [entry for entry in entries if self._may_be_a_student(entry)]
        inner_names = {}  # of the one hand-in in a folder, which may name the student better
        for entry in list(filter(is_container, entries)) if depth < MAX_DEPTH else ():
            is_alone = is_class and not found.hand_ins and people == [entry]
            inner, is_several = self._read_inside(entry, depth, is_alone)
            if is_several:
                entries.remove(entry)
                found.add(inner)
            elif len(inner.hand_ins) == 1:
                name = inner.hand_ins[0].label
                if not is_version(name) and not self._rows(author_of(entry, self.expected)):
                    inner_names[entry] = name

        # 3. What is left is grouped by author.
        plain = []
        for hand_in in group_by_author(entries, self.expected, self.matcher, self.answers):
            if all(self._is_stray(entry, bool(found.hand_ins)) for entry in hand_in.entries):
                found.strays += dict.fromkeys(str(entry.path) for entry in hand_in.entries)
            else:
                plain.append(hand_in)

        # 4. late/bo is Bo's. So is sec2/bo, if the folders beside it are sections.
        wrapped = [each for each in plain if each.entries[0] in inner_names]
        are_sections = len(found.hand_ins) > len(plain) == len(wrapped)
        for hand_in in wrapped:
            if are_sections or hand_in.label.lower() == "late":
                hand_in.label = inner_names[hand_in.entries[0]]
        found.hand_ins += plain
        return found

    def _from_platforms(self, entries: list[Entry]) -> FolderContents:
        """Return the hand-ins whose names are in a learning platform's format."""
        found: list[HandIn] = []
        for reader in platforms.READERS:
            taken = {entry for each in found for entry in each.entries}
            found += reader([entry for entry in entries if entry not in taken], self.matcher.ids)
        is_one_name = len({each.label for each in found}) == 1
        for each in filter(self._only_looks_like_canvas, found) if is_one_name else ():
            if each.place in self.answers.owner or self.matcher.roster:
                return FolderContents()
            answers = tuple(f"owner: {entry.path} = {each.label}" for entry in each.entries)
            text = f"Are the files {each.label}_{each.id}_... one student's? Each has a row."
            return FolderContents(questions=[OpenQuestion(Topic.OWNER, "", text, answers)])
        return FolderContents(found)

    def _only_looks_like_canvas(self, hand_in: HandIn) -> bool:
        """Return whether this is like cs_188_1001_ada.zip and cs_188_1002_bo.zip, of "user 188"."""
        if hand_in.platform != Platform.CANVAS or hand_in.id in self.matcher.ids:
            return False
        files = [replace(entry, path=TOP / name) for name, entry in hand_in.uploads[-1].entries]
        works = [e for e in files if is_named_work(e, self.expected) and e.name[0] != "."]
        authors = {author_of(entry, self.expected) for entry in works}
        # A user id with one digit is more likely the number of the homework.
        return len([name for name in authors if len(hand_in.id) == 1 or not is_version(name)]) > 1

    def _read_inside(self, entry: Entry, depth: int, is_alone: bool) -> tuple[FolderContents, bool]:
        """Return the pieces of work in a folder or zip, and whether they are several students'.

        It `is_alone` if nothing beside it, or beside the folders around it, could be a student's.
        """
        place = str(entry.path)
        with ExitStack() as zips:
            try:
                folder = entry if isinstance(entry, DownloadFolder) else open_zip(entry, zips)
                inner = replace(self, stack=zips).read(folder, depth + 1, is_alone)
            except MinimazeError:
                if is_alone and isinstance(entry, DownloadFolder):
                    raise
                return FolderContents(), False  # the student's row will say what is wrong
            if owners := self.answers.owner.get(place):
                # The answer stops holding when work of another listed student joins the folder.
                own = {row for name in owners.split("&") for row in self._rows(name.strip())}
                if all(own.issuperset(self._rows(each.label)) for each in inner.hand_ins):
                    return FolderContents(), False
            elif place not in self.answers.several and not self._is_several(entry, inner, is_alone):
                return inner, False
            self.stack.push(zips.pop_all())
        for each in inner.hand_ins:  # call a row ada/v1, not v1
            if is_version(each.label) and not (is_alone or each.id or self._rows(each.label)):
                each.label = f"{author_of(entry, self.expected)}/{each.label}"
        return inner, True

    def _is_several(self, entry: Entry, inner: FolderContents, is_alone: bool) -> bool:
        """Return whether a folder holds other people's work. Add a question if that is unsure."""
        name, place = author_of(entry, self.expected), str(entry.path)
        works = [h for h in inner.hand_ins if any(holds_work(e, self.expected) for e in h.entries)]
        exported = [each for each in works if each.platform != Platform.NONE]

        # The platform, the instructor's answers or the roster may settle it.
        if len(exported) > 1 or any(each.place in self.answers.owner for each in works):
            return True
        folders = [each for each in inner.hand_ins if is_container(each.entries[0])]
        labels = list({each.label for each in works + folders})
        shared = shared_words(labels)
        own = set(self._rows(name))
        listed = {row for label in labels for row in self.matcher.by_label(label, shared).rows}
        if len(listed - own) > len(own):
            return True
        if own or not (is_alone or self.expected.files):
            return False

        # If the folder has its own multiAgents.py, the other code in it is that student's too.
        others = [each for each in works if not self._is_own_file(each, entry)]
        has_own_file = len(others) < len(works)
        if has_own_file:
            others = [h for h in others if any(is_named_work(e, self.expected) for e in h.entries)]
            others = [each for each in others if not is_version(each.label)]
        if len(others) < 2:
            is_wrapper = bool(exported) or (is_alone and isinstance(entry, DownloadFolder))
            return is_wrapper and not has_own_file and any(not is_version(h.label) for h in others)
        if not is_alone:
            names = rule.list_some([each.label for each in works])
            text = f"Is {place} one student's, or several students'? {names} have a row each."
            answers = f"several: {place}", f"owner: {place} = {name}"
            inner.questions.append(OpenQuestion(Topic.OWNER, "", text, answers))
        return True

    def _may_be_a_student(self, entry: Entry) -> bool:
        """Return whether this is work, and not the starter or a list, which lie beside a class."""
        is_nameless = entry.name in self.expected.files or is_class_list(entry)
        return (is_container(entry) or not is_nameless) and holds_work(entry, self.expected)

    def _is_own_file(self, hand_in: HandIn, folder: Entry) -> bool:
        """Return whether a hand-in is a wanted file with no student's name but the folder's."""
        file = hand_in.entries[0]
        if is_container(file) or not is_named_work(file, self.expected):
            return False
        is_plain = is_version(hand_in.label) or file.name in self.expected.files
        return is_plain or rule.is_own_name(hand_in.label, folder.path.stem)

    def _is_stray(self, entry: Entry, is_beside_class: bool) -> bool:
        """Return whether a loose file is the instructor's: a class list, a document, their code."""
        if is_container(entry) or self._rows(author_of(entry, self.expected)):
            return False
        if is_class_list(entry):
            return True
        return is_beside_class and not (self.expected.files and holds_work(entry, self.expected))

    def _rows(self, label: str) -> tuple[RosterRow, ...]:
        """Return the students of the roster whom a label certainly names."""
        return self.matcher.by_label(label).rows
