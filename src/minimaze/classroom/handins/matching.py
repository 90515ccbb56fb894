"""Which rows of a roster a hand-in belongs to: by id, and by name only where there is no id."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from minimaze.classroom.handins.old_names import name_words
from minimaze.classroom.handins.roster import Roster, RosterRow, id_key
from minimaze.classroom.handins.submissions import HandIn, Person, Platform

_WITHOUT_SHEET_IDS = (Platform.NONE, Platform.BRIGHTSPACE)


@dataclass
class Matching:
    """`rows` is by each hand-in's `student`. A group has several rows, and a stranger none."""

    rows: dict[str, list[RosterRow]] = field(default_factory=dict)
    by_name: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def match_rows(roster: Roster, hand_ins: list[HandIn]) -> Matching:
    finder, matching = _RowFinder(roster, hand_ins), Matching()
    for hand_in in hand_ins:
        rows = finder.by_platform_id(hand_in)
        if rows is None:
            rows = []
            for person in hand_in.people:
                found = finder.by_id(hand_in, person)
                if found is None:
                    found = finder.by_name(person)
                    matching.by_name += [hand_in.student] if len(found) == 1 else []
                if len(found) > 1:
                    lines = " and ".join(str(each.row.line) for each in found)
                    matching.warnings.append(
                        f"{person.name} fits lines {lines}, so none is filled."
                    )
                elif not found and hand_in.people[1:]:
                    matching.warnings.append(f"{person.name}, of {hand_in.student}, has no row.")
                else:
                    rows += found
        elif len(rows) == 1 and finder.is_another_name(hand_in, rows[0]):
            matching.warnings.append(f"{hand_in.student} has the id of {rows[0]}. Check that row.")
        matching.rows[hand_in.student] = list(dict.fromkeys(rows))
    return matching


def find_hand_ins(hand_ins: list[HandIn], matching: Matching) -> Callable[[str], list[str]]:
    """A look-up of hand-ins by any id, or else any name, that the download or the roster has."""
    ids: dict[str, set[str]] = defaultdict(set)
    names: dict[str, set[str]] = defaultdict(set)
    for each in hand_ins:
        rows = matching.rows.get(each.student, [])
        people = each.people + [Person(row.name, (row.id, *row.ids)) for row in rows]
        for id in filter(None, [each.id, *(id for person in people for id in person.ids)]):
            ids[id_key(id)].add(each.student)
        for turn in (turn for person in people for turn in _turns(person.name)):
            names[turn].add(each.student)
    labels = {each.student for each in hand_ins}

    def find(text: str) -> list[str]:
        if text in labels:
            return [text]
        by_name = {student for turn in _turns(text) for student in names.get(turn, ())}
        return sorted(ids.get(id_key(text.removeprefix("#")), by_name))

    return find


class _RowFinder:
    """Each `by_` method returns None if the hand-in or the sheet lacks what it goes by."""

    def __init__(self, roster: Roster, hand_ins: list[HandIn]) -> None:
        self.roster = roster
        self.own_ids = {id_key(each.id): each for each in roster.students}
        self.ids = _index((id, each) for each in roster.students for id in map(id_key, each.ids))
        self.words = Counter(word for each in hand_ins for word in name_words(each.student))
        self.turned = _index((key, each) for each in roster.students for key in _turns(each.name))
        self.groups = self._moodle_groups()
        self.has_groups = any(self._group(each) for each in hand_ins)
        # Brightspace's own numbers are seldom those in its sheet, and a plain sheet may have any.
        numbered = [each for each in hand_ins if self._may_share_ids(each)]
        shared = sum(id_key(each.id) in self.ids for each in numbered)
        self.shares_ids = shared > 0 and 2 * shared >= len(numbered)

    def by_platform_id(self, hand_in: HandIn) -> list[RosterRow] | None:
        if hand_in.is_anonymous:
            return []
        if self.shares_ids and self._may_share_ids(hand_in):
            found = self.ids.get(id_key(hand_in.id), [])
            named = self.by_name(hand_in.people[0])
            is_chance = found and named and found[0] not in named
            return None if is_chance and self.is_another_name(hand_in, found[0]) else found[:1]
        if hand_in.platform != self.roster.platform or hand_in.platform in _WITHOUT_SHEET_IDS:
            return None
        if members := self._group(hand_in):
            return members
        student = self.own_ids.get(id_key(hand_in.id))
        if not student and hand_in.platform == Platform.BLACKBOARD:
            return None  # it may be in another column of ids
        if not student or (self.has_groups and _spelling(student.name) != _spelling(hand_in.names)):
            return []  # a group's id may be some student's too
        return [student]

    def by_id(self, hand_in: HandIn, person: Person) -> list[RosterRow] | None:
        if hand_in.platform == Platform.NONE:  # the file's name may be an id, or hold a long one
            numbers = [w for w in name_words(person.name) if len(w) > 3 and self.words[w] == 1]
            for key in map(id_key, [person.name, *filter(str.isdecimal, numbers)]):
                if found := [self.own_ids[key]] if key in self.own_ids else self.ids.get(key):
                    return found
            return None
        for id in map(id_key, person.ids):
            if id in self.ids:
                return self.ids[id]
        has_ids = any(each.ids and each.ids != (each.name,) for each in self.roster.students)
        return [] if person.ids and has_ids else None

    def by_name(self, person: Person) -> list[RosterRow]:
        return self.turned.get(_spelling(person.name), [])

    def is_another_name(self, hand_in: HandIn, student: RosterRow) -> bool:
        """Blind marking and a group's name differ from the row's by design."""
        letters, words = _spelling(hand_in.names), name_words(student.name)
        is_nameless = not words or letters in ("participant", _spelling(hand_in.id))
        is_nameless |= any(map(str.isdecimal, letters))
        return not is_nameless and not any(word in letters for word in words)

    def _moodle_groups(self) -> dict[str, list[RosterRow]]:
        """In any language, the group is in a column between the name and the grade."""
        roster = self.roster
        if roster.platform != Platform.MOODLE:
            return {}
        group = roster.table.column("Group")
        columns = [group] if group else range(2, min(roster.columns, default=0))
        return _index((_spelling(each.row[n]), each) for each in roster.students for n in columns)

    def _group(self, hand_in: HandIn) -> list[RosterRow]:
        """A group may be named after a student, but then it does not have their id too."""
        name, student = _spelling(hand_in.names), self.own_ids.get(id_key(hand_in.id))
        if hand_in.platform != Platform.MOODLE or (student and _spelling(student.name) == name):
            return []
        return self.groups.get(name, [])

    def _may_share_ids(self, hand_in: HandIn) -> bool:
        is_plain = self.roster.platform == Platform.NONE
        return hand_in.platform == Platform.BRIGHTSPACE or (
            is_plain and hand_in.platform in (Platform.CANVAS, Platform.MOODLE)
        )


def _spelling(name: str) -> str:
    return "".join(name_words(name))


def _turns(name: str) -> set[str]:
    """`Example, Ada B` is also `Ada B Example`, and Canvas's `exampleadab`."""
    words = name_words(name)[:20]
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def _index(pairs: Iterable[tuple[str, RosterRow]]) -> dict[str, list[RosterRow]]:
    index: dict[str, list[RosterRow]] = defaultdict(list)
    for key, student in pairs:
        if key and student not in index[key][-1:]:
            index[key].append(student)
    return dict(index)
