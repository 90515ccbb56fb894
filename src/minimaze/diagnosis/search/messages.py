"""What passes between the grader and the student's process during a diagnosis."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Task:
    """The search that a question asks for."""

    agent: str  # the student's class
    algorithm: str
    patience: int = 1  # how many times the usual number of lines a search may run


@dataclass
class SourceText:
    name: str
    text: str


@dataclass
class Frame:
    """One call in a replay. `caller` is an index into the replay's `calls`."""

    name: str
    state: str
    caller: int | None


@dataclass
class Moment:
    """A statement that is about to run, or a call that returns."""

    call: int
    file: int
    line: int
    variables: list[list[str]]  # each name with its value, in order
    returns: str | None


@dataclass
class Replay:
    """A recorded search, for the page that steps through it."""

    files: list[SourceText]
    calls: list[Frame]
    moments: list[Moment]
    opens: int  # the moment to show first
    generated: dict[str, int]  # for each state, the first moment at which that has happened
    evaluated: dict[str, int]
    skipped: int  # moments that are left out before the first
    ending: str  # why the moments stop before the search returns, if they do


@dataclass
class Located:
    """A mistake and its line. `id` is a key of `mistakes.MISTAKES`, or None if it has no name."""

    id: str | None
    observed: str
    file: str
    line: int | None
    source: str
    hint: str = ""  # in place of the usual one for this id
    fixed: str = ""  # the lines that a trial had changed when this mistake showed
    probe: int | None = None  # an index into the probes
    state: str = ""  # where the search first differs, if `observed` speaks of the tree
    replay: Replay | None = None


@dataclass
class Answer:
    """The mistakes, in the order in which to fix them."""

    mistakes: list[Located] = field(default_factory=list)
    tie_rule: int = 0  # an index into the sets of probes
    crash_lines: list[int] = field(default_factory=list)  # crashes that these mistakes explain
