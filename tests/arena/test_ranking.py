import pytest

from minimaze.arena.report import ArenaReport, html_page
from minimaze.arena.results import Outcome, Results, record
from minimaze.pacman import load_maze
from minimaze.play.lineup import Lineup

STEADY = [100, 101, 102, 103, 104, 105, 106, 107]
LOW = [score - 50 for score in STEADY]
WILD = [900, -700, 800, -600, 700, -500, 600, -300]


def report(mazes=("testClassic",), error="", **scores):
    def results(agent, maze):
        found = Results(Lineup(load_maze(maze), agent), range(8))
        for game, score in enumerate(scores[agent]):
            ending = "won" if score > 100 else "died"
            record(
                found,
                game,
                Outcome(score, ending, 9, 0.1, 1, 1, "" if game else error, (1, 2, 3, 4)),
            )
        return found

    return ArenaReport([[results(agent, maze) for maze in mazes] for agent in scores], seed=1)


@pytest.mark.parametrize(
    ("scores", "ranks", "words"),
    [
        ({"A": STEADY}, [(1, "A")], "A won 87.5% of its games, with a mean score of 103.5."),
        ({"A": LOW, "B": STEADY}, [(1, "B"), (2, "A")], "B is best, with a mean score of 103.5."),
        (
            {"A": LOW, "B": STEADY, "C": WILD},
            [(1, "C"), (2, "B"), (3, "A")],
            "C has the highest mean score, 112.5, but its lead over B and A could be chance.",
        ),
        (
            {"A": STEADY, "B": LOW, "C": STEADY},
            [(1, "A"), (1, "C"), (3, "B")],
            "No agent is best: A and C share",
        ),
    ],
)
def test_an_agent_is_called_best_only_if_its_lead_is_real(scores, ranks, words):
    data = report(**scores).data()
    assert [(each["rank"], each["agent"]) for each in data["ranking"]] == ranks
    assert data["conclusion"].startswith(words)


def test_games_that_went_wrong_qualify_the_conclusion():
    assert "But 2 games went wrong" in report(error="oops", A=LOW, B=STEADY).conclusion


def test_an_agent_whose_lead_comes_from_crashing_is_not_best():
    finished = report(A=LOW, B=STEADY)
    finished.table[1][0].errors = dict.fromkeys(range(8), "oops")
    assert [each.agent for each in finished.ranking] == ["A", "B"]
    assert finished.conclusion.endswith("53.5. B crashed or ran out of time in every game.")
    assert finished.data()["comparisons"][0]["verdict"] == "unclear"
    assert "No verdict: the lead rests on games that crashed" in finished.text()


def test_the_ghosts_are_named_and_a_kit_gets_a_command_that_it_has(monkeypatch):
    monkeypatch.setattr("minimaze.arena.report.is_installed", lambda module: False)
    text = report(A=LOW).text()
    assert "Ghosts       1 x RandomGhost" in text
    assert " python -m minimaze play -p A " in text


def test_the_page_leads_with_its_title_who_is_best_and_the_ranking(page, accessible):
    long_name = "a/long/path/" * 6 + "multiAgents.py:Agent"
    finished = report(("testClassic", "originalClassic"), "x" * 200, **{long_name: LOW}, B=STEADY)
    page.set_content(html_page(finished))
    title = f"Arena: {long_name} against B on testClassic and originalClassic"
    assert page.title() == page.inner_text("h1") == title
    assert page.inner_text("#conclusion").startswith("B is best, with a mean score of 103.5 over 2")
    assert page.inner_text("#ranking tbody tr") == "1\tB\t103.5\t87.5%\t103.5\t103.5"
    accessible(page)
    name = page.locator("#comparisons td").first
    name.evaluate("cell => cell.innerHTML = '<span>AnAgentWithAnUnusuallyLongName</span>'")
    assert name.evaluate("cell => cell.firstChild.getClientRects().length") == 1
