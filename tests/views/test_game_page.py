"""A game's page in a real browser, and the pictures that a notebook shows."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from minimaze.cli import main
from minimaze.course.state import GameState
from minimaze.pacman.recording import load_recording
from minimaze.views.board.scene import is_flashing, scene

SAMPLE = Path(__file__).parents[1] / "pacman" / "samples" / "recording-v1.json"
GAME = load_recording(SAMPLE).game


@pytest.fixture
def visit(page, tmp_path):
    def open_page(*flags, file=SAMPLE):
        assert main(["replay", str(file), "-o", str(tmp_path / "game.html"), *flags]) == 0
        page.goto((tmp_path / "game.html").as_uri())

    return open_page


def dots_shown(page):
    return page.locator("#food > g:visible").count()


def test_the_keyboard_steps_and_plays(page, visit):
    visit("--frameTime", "0.02")
    assert page.inner_text("#status") == "Before move 1, score 0"
    assert dots_shown(page) == 14
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#status") == "Before move 2, score 9"
    assert dots_shown(page) == 13
    assert "translate(2.5px, 1.5px)" in page.locator("#actors use").last.get_attribute("style")
    page.keyboard.press("ArrowLeft")
    assert dots_shown(page) == 14
    page.keyboard.press("Space")
    page.wait_for_selector("#status:text('Pacman died! Score: -61')")
    assert dots_shown(page) == len(GAME.state.dots)
    page.keyboard.press("Home")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#status") == "Before move 2, score 9"


def test_the_time_line_marks_events_and_leads_to_their_reasons(page, visit):
    visit()
    marks = page.eval_on_selector_all("#marks *", "all => all.map(m => [m.className, +m.value])")
    assert marks == [["capsule", 11], ["chance", 12], ["ghost", 12], ["ghost", 13], ["death", 21]]
    assert len(page.get_attribute("#plot polyline", "points").split()) == 22
    page.click("#marks .chance")
    assert "Move 12 was his last chance" in page.inner_text("#why")
    assert page.locator("#why tr").first.inner_text().split() == ["West", "228", "best,", "played"]
    assert page.locator("#trails path").first.get_attribute("d") == "M3.5,1.5 2.5,1.5"


def test_a_stretch_of_the_game_at_a_phones_width(page, visit):
    page.set_viewport_size({"width": 320, "height": 640})
    visit("--moves", "10-13")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.inner_text("#status") == "Before move 10, score 31"
    page.select_option("#jump", "13")
    page.click("#forward")
    assert page.inner_text("#status") == "After move 13, score 427"


def test_names_stay_text(page, visit, tmp_path):
    saved, name = json.loads(SAMPLE.read_text()), "</script><img src=x>"
    saved["pacman"] |= {"by": "user", "name": name, "file": "a.py", "sha256": ""}
    (tmp_path / "odd.json").write_text(json.dumps(saved))
    visit(file=tmp_path / "odd.json")
    assert name in page.inner_text("h1")
    assert name in page.inner_text("#why")
    assert not page.locator("img").count()


def test_a_game_plays_in_a_notebook(page):
    page.set_content(GAME._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#forward").click()
    assert frame.locator("#status").inner_text() == "Before move 2, score 9"


def test_mazes_states_and_games_are_pictures():
    def dots(thing):
        return len(ElementTree.fromstring(thing._repr_svg_()).findall(".//*[@r='0.1']"))

    assert dots(GAME.start.maze) == dots(GAME.start) == 13
    assert dots(GAME) == dots(GAME.state.copy_as(GameState)) == len(GAME.state.dots) == 7


def test_actors_glide_and_ghosts_look_where_they_go():
    states = list(GAME.states())[:4:3]
    first, second, pacman = scene(states, 0.5).actors
    assert (pacman.centre, pacman.look.heading) == ((2, 1.5), "East")
    assert (first.look.heading, second.look.heading) == ("North", "South")


def test_ghosts_flash_only_as_their_fright_ends():
    assert [timer for timer in range(41) if is_flashing(timer)] == [3, 4, 7, 8, 11, 12]
