"""Split a class's folder or zip into hand-ins.

File names in a platform's format are read first. Other names are looked up in the roster. If a
folder could be one student's or several students', each piece of work gets its own row and the
instructor is asked. An extra row is easy to fix, but nobody notices a lost student.
"""

import re
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from minimaze.classroom.handins import platforms
from minimaze.classroom.handins.archives import TOP, DownloadFolder, Entry, File, open_zip
from minimaze.classroom.handins.matching import Matcher, is_version, shared_words
from minimaze.classroom.handins.platforms import HandIn, Platform, Upload
from minimaze.classroom.handins.questions import Answers, OpenQuestion, Topic
from minimaze.classroom.handins.work import OTHER_ARCHIVES, is_course_file, read_code
from minimaze.errors import MinimazeError
from minimaze.grading import student_file as rule
from minimaze.grading.editions.folder import BACKUP
from minimaze.grading.student_file import Expected
from minimaze.pacman.edition import EDITION_FILE

MAX_DEPTH = 5  # folders and zips around a student's own
_INSTRUCTOR_FILES = {"index.html", "layouts", "readme.md", "test_cases", BACKUP, platforms.METADATA}
_INSTRUCTOR_FILES |= {EDITION_FILE, "autograder.zip", "assignment.toml"}
_RESULTS = re.compile(
    r"(gradebook|leaderboard|upload)\.csv|(results|record)\.json|answers\.txt|feedback(\.zip)?"
    r"|earlier(-\d+)?"
)
_CLASS_LIST = re.compile(r"(?i).*\.(csv|tsv|xlsx?|ods)|(class.?list|roster|students)\b.*\.\w{3,4}")


@dataclass
class FolderContents:
    """What a folder holds: hand-ins, files that are nobody's work (`strays`), and questions."""

    hand_ins: list[HandIn] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    questions: list[OpenQuestion] = field(default_factory=list)


@dataclass
class DownloadReader:
    """Finds the hand-ins in a download. The zips that it opens stay open until `stack` closes."""

    expected: Expected
    matcher: Matcher
    answers: Answers
    stack: ExitStack

    def read(self, folder: DownloadFolder, depth: int = 0, is_class: bool = True) -> FolderContents:
        """Return the hand-ins in a folder. If `is_class` is false, it may be one student's."""
        entries = sorted(folder.entries(), key=lambda entry: (len(entry.name), entry.name))
        pieces = self._from_platforms(entries)
        taken = {entry for each in pieces.hand_ins for entry in each.entries}
        entries = self._without_instructor_files([entry for entry in entries if entry not in taken])
        works = dict.fromkeys(filter(self._holds_work, entries))
        people = [entry for entry in works if _is_container(entry) or not self._is_nameless(entry)]
        inner_names = {}
        for entry in [each for each in entries if _is_container(each) and depth < MAX_DEPTH]:
            is_alone = is_class and not pieces.hand_ins and people == [entry]
            inner, is_several = self._read_inside(entry, depth, is_alone)
            if is_several:
                entries.remove(entry)
                pieces.hand_ins += inner.hand_ins
                pieces.strays += inner.strays
                pieces.questions += inner.questions
            elif len(inner.hand_ins) == 1 and not self._is_named_by_folder(
                entry, inner.hand_ins[0].label
            ):
                inner_names[entry] = inner.hand_ins[0].label
        plain = []
        for hand_in in self._by_author(entries, works):
            if all(self._is_stray(entry, bool(pieces.hand_ins)) for entry in hand_in.entries):
                pieces.strays += dict.fromkeys(str(entry.path) for entry in hand_in.entries)
            else:
                plain.append(hand_in)
        # If the other folders are sections, then late/team4 is a section with one student.
        if len(pieces.hand_ins) > len(plain) and all(h.entries[0] in inner_names for h in plain):
            for hand_in in plain:
                hand_in.label = inner_names[hand_in.entries[0]]
        pieces.hand_ins += plain
        return pieces

    def _from_platforms(self, entries: list[Entry]) -> FolderContents:
        """Return the hand-ins whose names are in a learning platform's format."""
        found: list[HandIn] = []
        for reader in platforms.READERS:
            taken = {entry for each in found for entry in each.entries}
            found += reader([entry for entry in entries if entry not in taken], self.matcher.ids)
        if len({each.label for each in found}) > 1:
            return FolderContents(found)
        # cs_188_1001_ada.zip and cs_188_1002_bo.zip look like the files of Canvas's user 188.
        for each in found:
            if each.platform != Platform.CANVAS or each.id in self.matcher.ids:
                continue
            named = [replace(entry, path=TOP / name) for name, entry in each.uploads[-1].entries]
            authors = [
                self._author(e) for e in named if self._is_named_work(e) and e.name[0] != "."
            ]
            # A user id with one digit is more likely the number of the homework.
            if len({name for name in authors if len(each.id) == 1 or not is_version(name)}) > 1:
                answers = tuple(f"owner: {entry.path} = {each.label}" for entry in each.entries)
                text = f"Are the files {each.label}_{each.id}_... one student's? Each has a row."
                is_answered = each.place in self.answers.owner or self.matcher.roster
                question = OpenQuestion(Topic.OWNER, "", text, answers)
                return FolderContents(questions=[] if is_answered else [question])
        return FolderContents(found)

    def _without_instructor_files(self, entries: list[Entry]) -> list[Entry]:
        """Leave out the course's files, an earlier run's results, and what the answers ignore."""
        has_results = any(entry.name == "gradebook.csv" for entry in entries)
        return [
            entry
            for entry in entries
            if entry.name.lower() not in _INSTRUCTOR_FILES
            and str(entry.path) not in self.answers.ignore
            and not is_course_file(entry.name)
            and not (has_results and _RESULTS.fullmatch(entry.name))
            and not _is_results_folder(entry)
        ]

    def _read_inside(self, entry: Entry, depth: int, is_alone: bool) -> tuple[FolderContents, bool]:
        """Return the pieces of work in a folder or zip, and whether they are several students'."""
        with ExitStack() as zips:
            try:
                folder = entry if isinstance(entry, DownloadFolder) else open_zip(entry, zips)
                inner = replace(self, stack=zips).read(folder, depth + 1, is_alone)
            except MinimazeError:
                if is_alone and isinstance(entry, DownloadFolder):
                    raise
                return FolderContents(), False  # the student's row will say what is wrong
            if owner := self.answers.owner.get(str(entry.path)):
                # The answer stops holding when work of another listed student joins the folder.
                own = {r for n in owner.split("&") for r in self.matcher.by_label(n.strip()).rows}
                if all(own.issuperset(self.matcher.by_label(h.label).rows) for h in inner.hand_ins):
                    return FolderContents(), False
            elif not (
                str(entry.path) in self.answers.several or self._is_several(entry, inner, is_alone)
            ):
                return inner, False
            self.stack.push(zips.pop_all())
        for each in inner.hand_ins:  # call a row ada/v1, not v1
            is_known = each.id or self.matcher.by_label(each.label).rows
            if is_version(each.label) and not (is_alone or is_known):
                each.label = f"{self._author(entry)}/{each.label}"
        return inner, True

    def _is_several(self, entry: Entry, inner: FolderContents, is_alone: bool) -> bool:
        """Return whether a folder holds other people's work. Add a question if that is unsure."""
        name, place = self._author(entry), str(entry.path)
        works = [each for each in inner.hand_ins if any(map(self._holds_work, each.entries))]
        exported = [each for each in works if each.platform != Platform.NONE]
        folders = [each for each in inner.hand_ins if _is_container(each.entries[0])]
        labels = list({each.label for each in works + folders})
        shared = shared_words(labels)
        own = set(self.matcher.by_label(name).rows)
        known = {row for label in labels for row in self.matcher.by_label(label, shared).rows}
        is_answered = any(each.place in self.answers.owner for each in works)
        if len(known - own) > len(own) or exported[1:] or is_answered:
            return True
        if own or not (is_alone or self.expected.files):
            return False
        # If the folder has its own multiAgents.py, the other code in it is that student's too.
        mine = any(self._is_own_file(each, entry) for each in works)
        others = [each for each in works if not self._is_own_file(each, entry)]
        if mine:
            others = [h for h in others if any(map(self._is_named_work, h.entries))]
            others = [h for h in others if not is_version(h.label)]
        if len(others) < 2:
            is_wrapper = exported or (is_alone and isinstance(entry, DownloadFolder))
            return bool(is_wrapper and not mine and any(not is_version(h.label) for h in others))
        if not is_alone:
            names = rule.list_some([each.label for each in works])
            text = f"Is {place} one student's, or several students'? {names} have a row each."
            answers = f"several: {place}", f"owner: {place} = {name}"
            inner.questions.append(OpenQuestion(Topic.OWNER, "", text, answers))
        return True

    def _by_author(self, entries: list[Entry], works: Collection[Entry]) -> list[HandIn]:
        """Make a hand-in of each folder, zip and wanted file. Add other files by their prefix."""
        hand_ins: list[HandIn] = []
        authors: dict[str, HandIn] = {}
        named = {e for e in entries if _is_container(e) or self._is_named_work(e)}
        for entry in sorted(entries, key=lambda entry: entry not in named):
            author, names = self._author(entry), [entry.name]
            if entry in named:
                owner = authors.get(author.casefold())
                owner = owner if owner and self._belongs_with(entry, owner) else None
            else:
                owner, rest = _owner_by_prefix(entry.name, authors)
                if owner and self._is_somebody_else(entry, owner, rest, entry in works):
                    owner = None
                if owner and rest != entry.name:
                    names.append(rest)  # ada_search.py may be imported as `search` too
            if not owner or str(entry.path) in self.answers.owner:
                owner = HandIn(author, [Upload()])
                hand_ins.append(owner)
                authors.setdefault(author.casefold(), owner)
            owner.uploads[0].entries += [(name, entry) for name in names]
        return hand_ins

    def _belongs_with(self, entry: Entry, hand_in: HandIn) -> bool:
        """Return whether a file is part of a hand-in: another wanted file, a version or a copy."""
        first = hand_in.entries[0]
        if isinstance(entry, DownloadFolder) or isinstance(first, DownloadFolder):
            return False
        wanted = [rule.wanted_name(each.name, self.expected.files) for each in (entry, first)]
        after = (rule.labels(entry.name, wanted[0]) or ("", ""))[1] if wanted[0] else ""
        is_named_version = bool(rule.without_copy_number(after)[0]) and is_version(after)
        is_other_file = all(wanted) and wanted[0] != wanted[1]
        return is_other_file or is_named_version or entry.read() == first.read()

    def _is_somebody_else(self, file: Entry, owner: HandIn, rest: str, is_work: bool) -> bool:
        """Return whether li_wei.py, beside li_multiAgents.py, could be Li Wei's and not Li's."""
        rows, stem = self.matcher.by_label(file.path.stem).rows, PurePosixPath(rest).stem
        if rows:
            return rows != self.matcher.by_label(owner.label).rows
        if not is_work or is_version(stem):
            return False
        code = "".join(read_code(each) for each in owner.entries if isinstance(each, File))
        return not re.search(rf"(import|from) +\w*{re.escape(stem)}\b", code)

    def _author(self, entry: Entry) -> str:
        """Return Ada for Ada_multiAgents.py, multiAgents_Ada.py, Ada.zip or Ada/."""
        if isinstance(entry, DownloadFolder):
            return entry.name
        stem = re.sub(r"(?i)\.(tar|py)$", "", entry.path.stem)
        if wanted := rule.wanted_name(f"{stem}.py", self.expected.files):
            before, after = rule.labels(f"{stem}.py", wanted) or ("", "")
            after = rule.without_copy_number(after)[0].strip("-_ ")
            names = [each for each in (before, after) if not is_version(each)]
            return [*names, before or after or stem][0]
        return stem

    def _is_nameless(self, entry: Entry) -> bool:
        """Return whether this is a class list or the starter, which may lie beside a class."""
        return entry.name in self.expected.files or bool(_CLASS_LIST.fullmatch(entry.name))

    def _is_own_file(self, hand_in: HandIn, folder: Entry) -> bool:
        """Return whether a hand-in is a wanted file with no student's name but the folder's."""
        is_file = not _is_container(hand_in.entries[0]) and self._is_named_work(hand_in.entries[0])
        is_plain = is_version(hand_in.label) or hand_in.entries[0].name in self.expected.files
        return is_file and (is_plain or rule.is_own_name(hand_in.label, folder.path.stem))

    def _is_named_by_folder(self, folder: Entry, inner_name: str) -> bool:
        """Return whether the folder's name is the student's, and the name inside it is not."""
        return is_version(inner_name) or bool(self.matcher.by_label(self._author(folder)).rows)

    def _is_named_work(self, entry: Entry) -> bool:
        """Return whether this is or holds a file with a wanted name, an archive or a link."""
        if isinstance(entry, DownloadFolder):
            return any(map(self._is_named_work, _entries(entry)))
        is_wanted = rule.wanted_name(entry.name, self.expected.files) or not self.expected.files
        return bool(is_wanted) or entry.name.lower().endswith(
            (".zip", "link.html", *OTHER_ARCHIVES)
        )

    def _holds_work(self, entry: Entry) -> bool:
        """Return whether this is or holds work, going by file names or by the code."""
        if self._is_named_work(entry):
            return True
        if isinstance(entry, DownloadFolder):
            return any(map(self._holds_work, _entries(entry)))
        try:
            code = read_code(entry)
        except MinimazeError:
            return False
        return any(self.expected.count_definitions(code, name) for name in self.expected.files)

    def _is_stray(self, entry: Entry, is_beside_class: bool) -> bool:
        """Return whether a loose file is the instructor's: a class list, a document, their code."""
        if _is_container(entry) or self.matcher.by_label(self._author(entry)).rows:
            return False
        if _CLASS_LIST.fullmatch(entry.name) or not self.expected.files:
            return is_beside_class or bool(_CLASS_LIST.fullmatch(entry.name))
        return is_beside_class and not self._holds_work(entry)


def _owner_by_prefix(name: str, authors: dict[str, HandIn]) -> tuple[HandIn | None, str]:
    """Return the author with the longest name that starts a file's name, and the rest of it."""
    if owner := authors.get(PurePosixPath(name).stem.casefold()):
        return owner, name
    for match in reversed(list(re.finditer("_(?=[^.])", name))):
        if owner := authors.get(name[: match.start()].casefold()):
            return owner, name[match.end() :]
    return None, name


def _is_container(entry: Entry) -> bool:
    return isinstance(entry, DownloadFolder) or entry.is_zip


def _is_results_folder(entry: Entry) -> bool:
    names = {each.name for each in _entries(entry)} - _INSTRUCTOR_FILES
    return "gradebook.csv" in names and all(map(_RESULTS.fullmatch, names))


def _entries(entry: Entry) -> list[Entry]:
    """List a folder. One that cannot be read is empty here, and its student's row says why."""
    try:
        return entry.entries() if isinstance(entry, DownloadFolder) else []
    except MinimazeError:
        return []
