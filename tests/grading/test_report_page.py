"""The page that steps through a student's search, and the other places that show a line."""

import json
import re

import pytest
from diagnosis.diagnosing import in_process, trees_only
from grading import folders, students
from playwright.sync_api import expect

from minimaze.cli import main
from minimaze.diagnosis.state_trees import sketch
from minimaze.grading import text
from minimaze.grading.pages import report_page
from minimaze.grading.pictures import tree_picture
from minimaze.grading.results import QuestionResult, Report

MARKUP = "</script><img src=x onerror=alert(1)>"
CODE = students.wrong(
    "separate",
    ("alpha = max(alpha, top)", f"pass  # {MARKUP}"),
    ("        alpha, top,", f"        note = {MARKUP!r}\n        alpha, top,"),
)
PLACE = "multiAgents.py:27"


@pytest.fixture(scope="module")
def report(tmp_path_factory, ours):
    return in_process(tmp_path_factory.mktemp("student"), CODE, trees_only(ours("q2")))


@pytest.fixture
def tab(page, report, tmp_path):
    (tmp_path / "report.html").write_text(report_page(report, "Report"), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    return page


def test_it_opens_at_the_first_difference_and_steps_by_keyboard(tab, accessible):
    now, here = tab.locator(".now"), tab.locator(".stepper g.here")
    expect(tab.locator(".diagnosis pre")).to_have_text(f"{PLACE}: pass  # {MARKUP}")
    expect(now).to_contain_text("This is the first difference.")
    expect(tab.locator(".current")).to_contain_text("state.generateSuccessor(ghost, action)")
    expect(tab.locator(".blamed")).to_have_attribute("data-line", "27")
    expect(here).to_have_attribute("data-state", "b2")
    expect(tab.locator(".stepper .difference")).to_have_attribute("data-state", "c3")
    expect(tab.locator(".right")).to_contain_text("α = 5")
    expect(tab.locator(".calls li").first).to_contain_text("alpha = -inf")
    expect(tab.locator(".calls li").last).to_contain_text(MARKUP)
    expect(tab.locator("img")).to_have_count(0)
    expect(tab.locator(".stepper .score:visible")).to_have_text(["5", "3"])
    accessible(tab)

    opened = now.inner_text()
    tab.get_by_role("button", name="Next").focus()
    tab.keyboard.press("ArrowLeft")
    expect(now).not_to_contain_text("first difference")
    tab.keyboard.press("ArrowRight")
    expect(now).to_have_text(opened)
    tab.keyboard.press("Home")
    expect(here).to_have_attribute("data-state", "a")
    expect(tab.locator(".stepper .score:visible")).to_have_count(0)
    tab.keyboard.press("End")
    expect(now).to_contain_text("returns 'West'")
    tab.get_by_role("button", name="First difference").press("Enter")
    expect(now).to_have_text(opened)


def test_a_failed_tests_own_tree_has_values_only_where_they_were_asked_for(tmp_path, ours):
    code = students.wrong("separate", (" LE ", " > "))
    tests = in_process(tmp_path, code, trees_only(ours("q2"))).questions[0].tests
    picture = next(test.picture for test in tests if not test.passed)
    missed = [spot for spot in picture.spots if spot.needed and not spot.yours]
    assert picture.difference == missed[0].name
    assert {spot.score for spot in missed} == {""}
    assert any(spot.score for spot in picture.spots)


def test_the_keys_work_with_no_click_and_the_variables_stay_in_view(page, tmp_path, ours):
    code = students.wrong("separate", ("depth + 1, alpha", "depth, alpha"))
    report = in_process(tmp_path, code, trees_only(ours("q2")))
    (tmp_path / "report.html").write_text(report_page(report, "Report"), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    box = page.locator(".stepper").first
    box.scroll_into_view_if_needed()
    page.keyboard.press("ArrowLeft")
    expect(box.locator(".now")).not_to_contain_text("first difference")
    expect(box.locator(".calls li").first).to_be_in_viewport()
    expect(box.locator("g.here")).to_be_in_viewport()
    expect(box.locator(".action").first).to_have_text("West")
    expect(box.locator(".source .keyword").first).to_have_text("import")
    box.get_by_role("button", name="Last step").click()
    expect(box.locator(".now")).to_contain_text("more steps, which are not shown")


def test_a_tree_that_is_too_large_to_draw_is_said_to_be(report, monkeypatch):
    failed = next(test for test in report.questions[0].tests if test.picture)
    tree = sketch(2, [[[[1] * 4] * 4] * 4] * 4)
    monkeypatch.setattr(failed, "picture", tree_picture(tree, {}, tree.branches, []))
    assert "too many states to draw" in report_page(report, "Report")


def test_a_search_that_passes_can_be_stepped_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "multiAgents.py").write_text(students.right())
    main(["grade", "-q", "q1", "--report", "report.html"])
    assert 'class="stepper"' in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_question_with_no_mark_is_never_shown_as_0():
    questions = [
        QuestionResult("q1", 5, 4),
        QuestionResult("q2", 5, problem="a test is broken."),
        QuestionResult("essay", 4, by_hand=True),
    ]
    report = Report("multiAgents.py", [], questions)
    for shown in report_page(report, "Report"), "\n".join(text.closing_lines(report)):
        assert not re.search(r"\b0/\d|4/14", shown)
        assert "waiting for a mark in q2, essay; the other questions have 4/5" in shown
    stored = report.as_json()
    assert [each["points"] for each in [stored, *stored["questions"]]] == [None, 4, None, None]


def test_one_tests_page_has_its_tree_and_no_points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders.write_tests(tmp_path, "berkeley")
    (tmp_path / "multiAgents.py").write_text(students.wrong("separate", ("v > top", "v < top")))
    main(["grade", "-t", "test_cases/q1/tree", "--report", "report.html"])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "0/0" not in page
    assert 'aria-label="The tree of' in page


def test_a_class_and_gradescope_are_told_the_line_of_a_mistake_with_no_name(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    code = students.wrong("separate", ("v = max(v, self", "v = 1 + max(v, self"))
    lines = enumerate(map(str.strip, code.splitlines()), start=1)
    place = next(f"multiAgents.py:{number}: {line}" for number, line in lines if "1 + max" in line)
    (tmp_path / "class/ann").mkdir(parents=True)
    for folder in tmp_path, tmp_path / "class/ann":
        (folder / "multiAgents.py").write_text(code)
    main(["grade", "-q", "q2", "--gradescope-output"])
    assert place in capsys.readouterr().out
    assert place in json.loads((tmp_path / "results.json").read_text())["tests"][0]["output"]
    main(["grade", "-q", "q2", "--class", "class", "--output", "marks"])
    gradebook = (tmp_path / "marks/gradebook.csv").read_text(encoding="utf-8")
    assert ",unnamed," in gradebook
    feedback = (tmp_path / "marks/feedback/ann.html").read_text(encoding="utf-8")
    assert place in feedback.replace("</b>", "")
    assert "unnamed" in (tmp_path / "marks/index.html").read_text(encoding="utf-8")
