"""A game's page in a real browser, and the pictures that a notebook shows."""

import json
from itertools import combinations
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
    marks = page.eval_on_selector_all("#marks button", "all => all.map(m => m.title)")
    assert sorted(marks) == [
        "Move 11: a capsule",
        "Move 12: a ghost eaten",
        "Move 12: the last chance to live",
        "Move 13: a ghost eaten",
        "Move 21: his death",
    ]
    assert len(page.get_attribute("#plot polyline", "points").split()) == 22
    page.click("#marks .chance")
    assert "Move 12 was his last chance" in page.inner_text("#why")
    assert page.locator("#why tr").first.inner_text().split() == ["West", "228", "best,", "played"]
    assert page.locator("#trails path").first.get_attribute("d") == "M3.5,1.5 2.5,1.5"


def test_the_keys_work_after_a_click_on_any_control(page, visit):
    def click(control):
        page.click(control, force=True)  # with no wait for it to stand still
        if control in ("#speed", "#jump"):
            page.keyboard.press("Escape")  # shuts the list that the click opened

    visit("--frameTime", "60")
    for control in ("#forward", "#back", "#speed", "#jump", "#time", "#marks .capsule", "#plot"):
        click(control)
        before = int(page.input_value("#time"))
        page.keyboard.press("ArrowRight")
        assert int(page.input_value("#time")) == before + 1, control
        click(control)
        page.keyboard.press("Space")
        assert page.inner_text("#play") == "Pause", control
        page.keyboard.press("Space")
    assert page.input_value("#speed") == "1"


def test_a_control_reached_by_tab_keeps_its_own_keys(page, visit):
    visit()
    for key in ("Tab", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    assert (page.input_value("#time"), page.inner_text("#play")) == ("2", "Play")


def test_the_last_frame_points_to_the_last_chance(page, visit, accessible):
    visit()
    page.keyboard.press("End")
    assert "Move 12 was his last chance" in page.inner_text("#why")
    page.click("text=Go to move 12")
    assert page.inner_text("#status").startswith("Before move 12,")
    accessible(page)
    visit("--moves", "20-")
    page.keyboard.press("End")
    assert "Move 12 was his last chance" in page.inner_text("#why")
    assert not page.locator("#why button").count()


def test_marks_never_overlap_and_a_group_leads_to_each_of_its_moves(page, visit):
    visit()
    for width in (1200, 320, 100):
        page.set_viewport_size({"width": width, "height": 640})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        boxes = [mark.bounding_box() for mark in page.locator("#marks button:visible").all()]
        for a, b in combinations(boxes, 2):
            assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]
        assert page.is_visible("#marks .chance") and page.is_visible("#marks .death")
    assert page.get_attribute("#marks .capsule", "data-count") is None  # ghosts do not join it
    reached = []
    for _ in range(3):
        page.click("#marks .ghost")
        reached.append(int(page.input_value("#time")))
    assert reached == [12, 13, 12]
    page.click("#marks .death")
    assert page.inner_text("#status") == "Pacman died! Score: -61"


def test_a_reload_keeps_the_place_only_in_the_same_game(page, visit, tmp_path):
    visit()
    page.keyboard.press("ArrowRight")
    page.reload()
    assert page.input_value("#time") == "2"
    main(["replay", str(SAMPLE), "-o", str(tmp_path / "game.html"), "--moves", "1-9"])
    page.reload()
    assert page.input_value("#time") == "1"


def test_back_restores_the_board_and_the_controls_together(page, visit, tmp_path):
    visit()
    page.select_option("#speed", "4")
    page.select_option("#jump", "11")
    page.click("#forward")
    assert page.input_value("#jump") == ""
    before = page.inner_text("#status"), dots_shown(page)
    (tmp_path / "other.html").write_text("<title>Elsewhere</title>")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert (page.inner_text("#status"), dots_shown(page)) == before
    assert [page.input_value(each) for each in ("#time", "#speed", "#jump")] == ["12", "4", ""]


def test_scale_sizes_the_board(page, visit):
    page.set_viewport_size({"width": 2000, "height": 600})
    widths = []
    for scale in ("0.5", "1", "2"):
        visit("--scale", scale, "--moves", "1")
        widths.append(page.locator("#board").bounding_box()["width"] / float(scale))
    assert widths == pytest.approx([widths[1]] * 3, rel=0.02)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_page_works_in_firefox(firefox, tmp_path):
    assert main(["replay", str(SAMPLE), "-o", str(tmp_path / "game.html")]) == 0
    firefox.navigate((tmp_path / "game.html").as_uri())
    firefox.find_element("css selector", "#marks .chance").click()
    firefox.actions.sequence("key", "keys").send_keys("\ue014").perform()  # the right arrow
    firefox.navigate("about:blank")
    firefox.go_back()
    assert firefox.find_element("css selector", "#status").text.startswith("Before move 13,")
    assert firefox.find_element("css selector", "#time").get_property("value") == "13"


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
