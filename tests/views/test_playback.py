"""The window's behaviour, apart from any screen."""

from minimaze.views.window.playback import Playback

MAZE = "%%%%%%%\n%%% .%%\n%P   .%\n%%%%%%%"


class Table:
    """Stands for the game at the other end of the pipe."""

    def __init__(self, frame_time=0.1, steered=True):
        self.inbox, self.moves, self.questions = [], [], []
        self.steered = steered
        self.window = Playback(frame_time, lambda *message: self.inbox.append(message))
        self.window.receive("start", [MAZE, "lane", 0, True, {}])
        self.wait(0.02)

    def wait(self, seconds, *keys):
        for key in keys:
            self.window.press(key)
        for _ in range(round(seconds * 100)):
            self.window.tick(0.01)
            while self.inbox:
                self.answer(*self.inbox.pop())

    def answer(self, kind, content):
        if kind == "why":
            self.questions.append(content)
            self.window.receive("card", [content, {}])
        elif kind == "ready" and self.steered:
            self.window.receive("steer", None)
        else:
            self.moves.append(content or "Stop")
            self.window.receive("round", self.moves[-1:])


def test_the_game_waits_for_the_first_key_and_an_early_turn_is_kept():
    table = Table()
    table.wait(1)
    assert not table.moves
    table.wait(0.02, "d")
    table.wait(0.4, "up")
    assert table.moves == ["East", "East", "North", "Stop", "Stop"]


def test_two_quick_turns_are_both_made():
    table = Table()
    table.wait(0.15, "right")
    table.wait(0.2, "w", "right")
    assert table.moves == ["East", "East", "North", "East"]


def test_a_held_key_does_not_delay_the_next_turn():
    table = Table()
    table.wait(0.15, "right")
    table.wait(0.1, "right", "right", "up")
    assert table.moves == ["East", "East", "North"]


def test_a_later_key_replaces_a_turn_that_cannot_be_made():
    table = Table()
    table.wait(0.02, "right")
    table.wait(0.1, "down", "left")
    assert table.moves == ["East", "West"]


def test_pause_steps_and_reasons():
    table = Table(steered=False)
    table.wait(0.23)
    table.wait(1, "space")
    assert (table.window.time, table.questions) == (3, [4])
    table.wait(1, "right")
    table.wait(1, "left", "left")
    assert (table.window.time, table.questions) == (2, [4, 5, 3])
    table.wait(0.55, "space")
    assert 7 < table.window.time < 8


def test_faster_and_slower():
    def rounds_in_a_second(*keys):
        table = Table(steered=False)
        table.wait(1, *keys)
        return round(table.window.time)

    assert [rounds_in_a_second(*keys) for keys in ("--", "", "++")] == [5, 10, 20]


def test_below_zero_each_key_makes_one_move():
    person, agent = Table(-1), Table(-1, steered=False)
    for _ in range(2):
        person.wait(1, "right")
        agent.wait(1, "space")
    assert person.moves == ["East", "East"]
    assert agent.window.time == 2
