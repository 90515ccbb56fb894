"""Match a hand-in to the roster: by id, and by name only where the two share no id."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar

from minimaze.classroom.handins.platforms import HandIn, Person, Platform
from minimaze.classroom.handins.roster import Roster, RosterRow, id_key
from minimaze.grading.student_file import is_backup, is_own_name, name_words

Value = TypeVar("Value")
MAX_WORDS = 20  # of a name
_VERSION_WORD = re.compile(
    r"\d{1,3}|[vqpa]\d\d?|(pa|hw|lab|ver|version|homework|project|assignment|challenge)\d{0,2}"
    r"|final|new|latest|fixed|done|my|of|main|master|submission|pacman|multi|multiagents?|agents?"
)


class RosterMatch(NamedTuple):
    """The `rows` that certainly own the work. If there are none, `maybe` has those that might."""

    rows: tuple[RosterRow, ...] = ()
    maybe: tuple[RosterRow, ...] = ()


class Matcher:
    """Looks up ids and names in a roster. With no roster, it finds nothing."""

    def __init__(self, roster: Roster | None) -> None:
        self.roster = roster
        rows = roster.students if roster else []
        self.own_ids = {id_key(row.id): row for row in rows}
        self.ids = index((id_key(id), row) for row in rows for id in (row.id, *row.ids))
        self.names = index((key, row) for row in rows for key in spellings(row.name))
        logins = ((id.partition("@")[0], row) for row in rows for id in (row.id, *row.ids))
        self.logins = index((id_key(_joined(id)), row) for id, row in logins)
        self.groups = index((_joined(name), (name, row)) for row in rows for name in row.groups)

    def by_label(self, label: str, shared: Collection[str] = ()) -> RosterMatch:
        """Find the id, login or name in a label such as p2-multiagent-ada.

        The match is certain if the label's other words say nothing about who it is: they are
        words such as `hw2` or `final`, or are `shared` with other labels.
        """
        if row := self.own_ids.get(id_key(label)):
            return RosterMatch((row,))
        words = name_words(label)[:MAX_WORDS]
        runs = [(start, end) for end in range(len(words) + 1) for start in range(end)]
        rows: list[RosterRow] = []
        unused = set(range(len(words)))
        for start, end in sorted(runs, key=lambda run: run[0] - run[1]):  # the longest first
            text, places = "".join(words[start:end]), set(range(start, end))
            is_vague = (text.isdecimal() and len(text) < 4) or set(words[start:end]) <= {*shared}
            found = self.logins.get(id_key(text)) or self.names.get(text)
            if found and places <= unused and not (is_vague and len(places) < len(words)):
                rows += found
                unused -= places
        fitting = tuple(dict.fromkeys(rows))
        rest = [words[n] for n in unused if words[n] not in shared and not is_version(words[n])]
        if len(fitting) == 1 and is_own_name(" ".join(rest), fitting[0].name):
            return RosterMatch(fitting)
        return RosterMatch(maybe=fitting)

    def match_all(self, hand_ins: list[HandIn]) -> list[RosterMatch]:
        shared = shared_words([each.label for each in hand_ins])
        ids = [(h.platform, self._by_id(h, p)) for h in hand_ins for p in h.people if p.ids]
        counts, hits = Counter(p for p, _ in ids), Counter(p for p, rows in ids if rows)
        has_groups = any(any(self._group(each)) for each in hand_ins)
        matches = []
        for each in hand_ins:
            if each.platform == Platform.NONE:
                matches.append(self.by_label(each.label, shared))
            elif any(members := self._group(each)):
                matches.append(members)
            else:
                is_own_sheet = self._is_own_sheet(each) and not has_groups
                share_ids = is_own_sheet or 2 * hits[each.platform] >= counts[each.platform]
                found = [self._person(each, p, share_ids, is_own_sheet) for p in each.people]
                rows = tuple(dict.fromkeys(row for match in found for row in match.rows))
                matches.append(
                    RosterMatch(rows, tuple(row for match in found for row in match.maybe))
                )
        return matches

    def _person(
        self, hand_in: HandIn, person: Person, share_ids: bool, is_own: bool
    ) -> RosterMatch:
        """Find a person's row: by id if the sheet has the download's ids, or else by name."""
        named = tuple(self.names.get(_joined(person.name), ()))
        found = self._by_id(hand_in, person)
        has_login = found and not all(map(str.isdecimal, person.ids))
        if not (person.ids and (share_ids or has_login)):
            return RosterMatch(named) if len(named) == 1 else RosterMatch(maybe=named)
        if len(found) != 1 or (named and found[0] not in named):
            return RosterMatch(maybe=(*found, *named))
        # A numeric id may match another platform's sheet by chance, so check the name too.
        words, letters = name_words(found[0].name), _joined(person.name)
        is_chance = hand_in.id.isdecimal() and not is_own and bool(words and letters)
        if is_chance and not any(word in letters for word in words):
            return RosterMatch(maybe=found)
        return RosterMatch(found)

    def _by_id(self, hand_in: HandIn, person: Person) -> tuple[RosterRow, ...]:
        if self._is_own_sheet(hand_in):
            if row := self.own_ids.get(id_key(hand_in.id)):
                return (row,)
            if hand_in.platform != Platform.BLACKBOARD:  # its logins may be in another column
                return ()
        keys = map(id_key, person.ids)
        return tuple(dict.fromkeys(row for key in keys for row in self.ids.get(key, ())))

    def _is_own_sheet(self, hand_in: HandIn) -> bool:
        """Return whether the sheet has the download's ids. Brightspace's sheet has other ones."""
        roster = self.roster
        is_same = roster is not None and roster.platform == hand_in.platform and roster.has_own_ids
        return is_same and hand_in.platform != Platform.BRIGHTSPACE

    def _group(self, hand_in: HandIn) -> RosterMatch:
        """Return the members of the Moodle group that handed this in, if a group did."""
        name, row = _joined(hand_in.label), self.own_ids.get(id_key(hand_in.id))
        if hand_in.platform != Platform.MOODLE or (row and _joined(row.name) == name):
            return RosterMatch()
        # Moodle drops some punctuation from a file's name, but Team 1-2 is not Team 12.
        alike = self.groups.get(name, [])
        fitting = [each for each in alike if _in_file_name(each[0]) == hand_in.label] or alike
        members = tuple(row for _, row in fitting)
        is_one_group = len({group for group, _ in fitting}) == 1
        return RosterMatch(members) if is_one_group else RosterMatch(maybe=members)


def is_version(label: str) -> bool:
    """Return whether a label, such as `old`, `hw2` or `final (1)`, names no person."""
    return all(_VERSION_WORD.fullmatch(word) or is_backup(word) for word in name_words(label))


def shared_words(labels: list[str]) -> set[str]:
    """Return the words that most of the labels have, such as the assignment's name."""
    uses = Counter(word for label in set(labels) for word in set(name_words(label)))
    needed = 2 if len(labels) == 2 else max(3, len(labels) / 2)
    shared = {word for word, count in uses.items() if count >= needed}
    return shared - {_joined(label) for label in labels}


def spellings(name: str) -> set[str]:
    """Return a name with no spaces, starting at each word: `adaexample` and `exampleada`."""
    words = name_words(name)[:MAX_WORDS]
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def index(pairs: Iterable[tuple[str, Value]]) -> dict[str, list[Value]]:
    """Group the values by key, without empty keys or a value repeated in a row."""
    found: dict[str, list[Value]] = defaultdict(list)
    for key, value in pairs:
        if key and value not in found[key][-1:]:
            found[key].append(value)
    return dict(found)


def _in_file_name(group: str) -> str:
    """Return a group's name as Moodle writes it in a download."""
    return re.sub(r"""[&<>"`|':\\/]""", "", group.replace("_", " "))


def _joined(name: str) -> str:
    return "".join(name_words(name))
