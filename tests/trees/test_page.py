import random
import re
import shutil
import subprocess
from contextlib import closing
from math import prod
from xml.etree import ElementTree

import pytest

from minimaze.cli import main
from minimaze.games import parse_tree
from minimaze.search import alphabeta
from minimaze.trees.exercise_files import load_set
from minimaze.trees.pictures.figure import number
from minimaze.trees.sheets import picture_of
from minimaze.trees.source import Source
from minimaze.trees.verdicts import mark_form
from minimaze.views.trees import to_html

TREE = "[[[3,5],[6,9]],[[1,2],[0,-1]]]"
VALUES = {"D": "5", "E": ">= 6", "B": "5", "F": "2", "C": "≤2", "A": "5"}


@pytest.fixture
def tree(page, tmp_path):
    open_tree(page, tmp_path, TREE)
    return page


def shown(page, role):
    return page.locator(f".{role}:not(.off)").all_text_contents()


def test_keys_step_forward_and_back(tree):
    assert (shown(tree, "value"), len(shown(tree, "given"))) == ([], 8)
    for _ in range(10):
        tree.keyboard.press("ArrowRight")
    assert tree.inner_text(".message").startswith("Cut at E: v = 6 ≥ β = 5.")
    assert (shown(tree, "value"), len(shown(tree, "cross"))) == (["5"], 2)
    tree.keyboard.press("ArrowLeft")
    assert (tree.inner_text(".count"), shown(tree, "cross")) == ("Step 9 of 25", [])
    tree.keyboard.press("End")
    tree.keyboard.press("ArrowRight")
    assert tree.inner_text(".message") == "The value of the tree is 5. The best move is to B."
    assert shown(tree, "value") == ["5", "5", "5", "≥ 6", "≤ 2", "2"]
    assert tree.locator(".value").first.is_visible()
    tree.keyboard.press("Home")
    assert not tree.locator(".value").first.is_visible()


@pytest.mark.parametrize(
    ("values", "cuts", "verdict"),
    [
        ({}, ["E2", "G"], "All correct."),
        ({"E": "6", "C": "2.0"}, ["E2", "G1", "G2"], "All correct."),
        ({"D": "3", "A": "9"}, ["E2", "G"], "First mistake, at step 6: you wrote 3 at D."),
        ({"A": "9"}, ["G"], "First mistake, at step 10: you did not cut E2. Cut at E: v = 6"),
        ({}, ["E2", "F2", "G"], "you cut F2, which is examined."),
        ({"E": "<=6"}, ["E2", "G"], "you wrote <=6 at E."),
        ({"G": "0"}, ["E2", "G"], "you filled in G, which is never examined."),
        ({"α at G": "5"}, ["E2", "G"], "you filled in G, which is never examined."),
        ({"C": "<2"}, ["E2", "G"], "you wrote <2 at C. A bound includes its number"),
        ({"β at C": "5 2", "F": "1"}, ["E2", "G"], "at step 15: you wrote β = 5 2 at C"),
        ({"B": ""}, ["E2", "G"], "Right so far. Next, give B a number."),
    ],
)
def test_practice_names_the_first_mistake(tree, values, cuts, verdict):
    tree.keyboard.press("End")
    tree.keyboard.press("p")
    assert shown(tree, "value") == shown(tree, "cross") == []
    assert verdict in practise(tree, VALUES | values, cuts)


def test_practice_takes_a_rounded_value(page, tmp_path):
    assert main(["tree", "[0.3333333333333333]", "-o", str(tmp_path / "third.html")]) == 0
    page.goto((tmp_path / "third.html").as_uri())
    page.keyboard.press("p")
    for typed, verdict in (("0.33", "All correct"), ("1/3", "All correct"), ("0.3", "mistake")):
        page.get_by_label("value of A").fill(typed)
        page.keyboard.press("Enter")
        assert verdict in page.inner_text(".message")


def test_each_tree_of_a_key_steps_on_its_own(page, tmp_path):
    assert main(["exercise", "--seed", "1", "-n", "2", "-o", str(tmp_path / "set.html")]) == 0
    page.goto((tmp_path / "set-key.html").as_uri())
    page.locator('[name="forward"]').last.click()
    page.keyboard.press("ArrowRight")
    assert [text.split(" of")[0] for text in page.locator(".count").all_inner_texts()] == [
        "Step 0",
        "Step 2",
    ]


FILL_AND_CHECK = """entries => {
  for (const [label, entry] of Object.entries(entries)) {
    const field = document.querySelector(`[aria-label="${label}"]`);
    field[entry === true ? "checked" : "value"] = entry;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  document.querySelector('[name="check"]').click();
  return document.querySelector(".message").innerText;
}"""


def practise(page, values, cuts=("E2", "G")):
    """In one call, since each real click or key costs a repaint. Other tests use those."""
    entries = {name if " " in name else f"value of {name}": each for name, each in values.items()}
    return page.evaluate(FILL_AND_CHECK, entries | {f"cut {name}": True for name in cuts})


def open_tree(page, tmp_path, *arguments):
    assert main(["tree", *arguments, "-o", str(tmp_path / "tree.html")]) == 0
    page.goto((tmp_path / "tree.html").as_uri())
    return (tmp_path / "tree.html").read_text(encoding="utf-8")


def open_key(page, tmp_path, flags):
    assert main(["exercise", *flags.split(), "-o", str(tmp_path / "set.html")]) == 0
    page.goto((tmp_path / "set-key.html").as_uri())


def is_on_screen(page, selector):
    box, size = page.locator(selector).first.bounding_box(), page.viewport_size
    inside = box["x"] >= 0 and box["x"] + box["width"] <= size["width"]
    return inside and box["y"] >= -1 and box["y"] + box["height"] <= size["height"] + 1


def test_what_is_typed_is_read_whole_or_not_at_all(tree):
    tree.keyboard.press("p")
    assert practise(tree, VALUES) == "All correct."
    tree.get_by_label("value of A").fill("6")
    assert tree.inner_text(".message").startswith("Type each")
    for typed in ("five", "0 5", "5,0", "0x5", "5/0", "<=", "5 5"):
        assert practise(tree, {"A": typed}).startswith(f"Cannot read “{typed}” at A.")
    assert "you wrote 5.004 at A" in practise(tree, {"A": "5.004"})
    windows = {"A": " 10 / 2", "α at A": "-inf, 5", "β at B": "∞ → 5", "β at C": "+Infinity"}
    assert practise(tree, windows) == "All correct."
    assert "you wrote α = 3 at C, where α = 5. Enter C" in practise(tree, {"α at C": "3"})
    tree.get_by_label("α at B").click()
    tree.get_by_label("Type −∞").click()
    assert practise(tree, {"α at C": ""}) == "All correct."
    tree.reload()
    assert tree.get_by_label("α at B").input_value() == "−∞"
    assert practise(tree, {}, cuts=()) == "All correct."
    tree.get_by_role("button", name="Clear").click()
    tree.get_by_role("button", name="Undo clear").click()
    assert practise(tree, {}, cuts=()) == "All correct."
    tree.get_by_role("button", name="Clear").click()
    tree.reload()
    assert practise(tree, {}, cuts=()) == "First, give D a number."


def test_tab_follows_the_search_and_space_cuts(page, tmp_path):
    flags = ["--order", "rtl", "--ties", "keep", "-o", str(tmp_path / "tree.html")]
    assert main(["tree", "[[9, 2], [3]]", *flags]) == 0
    page.goto((tmp_path / "tree.html").as_uri())
    assert page.inner_text(".rules") == "Alpha-beta, right to left, cut only at α > β."
    page.keyboard.press("p")
    page.focus(".picture")
    typed = {"value of A": "3", "value of B": "<=2", "value of C": "3", "cut B1": " "}
    visited = []
    for _ in range(14):
        page.keyboard.press("Tab")
        visited.append(page.evaluate("document.activeElement.ariaLabel"))
        page.keyboard.type(typed.get(visited[-1], ""))
    assert "; ".join(visited) == (
        "α at A; β at A; cut C; α at C; β at C; cut C1; value of C; "
        "cut B; α at B; β at B; cut B2; cut B1; value of B; value of A"
    )
    page.keyboard.press("Enter")
    assert page.inner_text(".message") == "All correct."


def test_a_key_on_a_phone(page, tmp_path, accessible):
    page.set_viewport_size({"width": 360, "height": 560})
    open_key(page, tmp_path, "--seed 1 -n 2 --shape 2x2x2x2")
    page.locator('[name="forward"]').first.click()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    second = ".tree:last-of-type"
    page.locator(f"{second} .stage").scroll_into_view_if_needed()
    for key in ["ArrowRight"] * 7 + ["End"] + ["ArrowLeft"] * 5:
        page.keyboard.press(key)
        assert all(is_on_screen(page, f"{second} {it}") for it in (".controls", ".picture .here"))
    assert page.locator(".count").first.inner_text().startswith("Step 1 of")
    page.keyboard.press("End")
    assert re.search(r"Value: .* Never examined: \d+ of 16 leaves", page.inner_text(second))
    page.keyboard.press("p")
    assert "Value:" not in page.inner_text("main")
    page.locator(second).get_by_label("value of A").fill("one")
    page.keyboard.press("Enter")
    assert is_on_screen(page, f"{second} .message.fail") and is_on_screen(page, "[aria-invalid]")
    page.set_viewport_size({"width": 1280, "height": 720})
    accessible(page)


def test_a_blank_sheet_has_a_title_and_is_accessible(page, tmp_path, accessible):
    assert main(["exercise", "--title", "Quiz <1>", "-o", str(tmp_path / "quiz.html")]) == 0
    page.goto((tmp_path / "quiz.html").as_uri())
    assert page.title() == page.inner_text("h1") == "Quiz <1>"
    accessible(page)


def test_a_key_prints_worked_whatever_step_is_shown(tree):
    for _ in range(4):
        tree.keyboard.press("ArrowRight")
    tree.emulate_media(media="print")
    assert [tree.locator(f".{role}:visible").count() for role in ("value", "running")] == [6, 0]
    tree.keyboard.press("p")
    assert tree.locator(".value:visible").count() == 6


def test_a_students_answers_print_in_place_of_the_key_even_in_parts(page, tmp_path):
    open_tree(page, tmp_path, str([[1] * 14] * 3))
    page.keyboard.press("p")
    practise(page, {"A": "77", "C": "<=88", "α at D": "-inf 99"}, cuts=["D14"])
    page.emulate_media(media="print")
    assert page.locator(".part:visible").count() > 1 and page.locator(".value:visible").count() == 0
    printed = page.locator(".part .typed:visible text").all_text_contents()
    assert set(printed) == {"", "77", "<=88", "-∞ 99", "✕"}
    assert "Value" not in page.inner_text("main")


def test_a_blank_tree_is_practised_with_no_answer_in_the_page(page, tmp_path, accessible):
    html = open_tree(page, tmp_path, "max(500, chance(1001, 1003), min(7, 8))", "--blank")
    assert not re.search("1002|passes|Cut at|Best move|data-start=", html)
    for key in ("End", "p", "ArrowRight"):
        page.keyboard.press(key)
    assert "to at least two decimals" in page.inner_text("main")
    said = practise(page, {"B": "2004"}, cuts=())
    assert (
        said.startswith("First mistake: you wrote 2004 at B. A chance node") and "1002" not in said
    )
    assert "you did not cut C2." in practise(page, {"B": "1002"}, cuts=())
    assert practise(page, {"C": "<= 7", "A": "1002"}, cuts=["C2"]) == "All correct."
    accessible(page)


def test_two_tabs_keep_each_others_answers(browser, tmp_path):
    with closing(browser.new_context()) as window:
        tabs = window.new_page(), window.new_page()
        for tab in tabs:
            open_tree(tab, tmp_path, TREE, "--blank")
        tabs[0].get_by_label("value of D").fill("5")
        tabs[1].get_by_label("value of E").fill("6")
        for tab in tabs:
            tab.wait_for_function(
                "[...document.querySelectorAll('input')].filter(e => +e.value).length === 2"
            )
        tabs[0].reload()
        assert [tabs[0].get_by_label(f"value of {name}").input_value() for name in "DE"] == [
            "5",
            "6",
        ]


def test_either_of_equal_maxn_moves_is_right_and_counts_further_up(page, tmp_path):
    open_tree(page, tmp_path, "[[(1,2,6),(4,2,3)],[(3,1,2),(7,0,1)]]", "--algorithm", "maxn")
    assert "MAX" not in page.inner_text("footer") and "P1, P2" in page.inner_text("footer")
    page.keyboard.press("p")
    for b, a, said in (
        ("1,2,6", "3,1,2", "All"),
        ("4,2,3", "4,2,3", "All"),
        ("4,2,3", "3,1,2", "3,1,2 at A"),
    ):
        assert said in practise(page, {"B": b, "C": "3,1,2", "A": a}, cuts=())


@pytest.mark.parametrize(
    ("command", "conclusion"),
    [
        ("tree [[4,9],[y,6]]", "y ≤ 4: value 4; best move to B"),
        ("tree ('R',None,('S',9,('U',2)),('T',4,('W',5))) --depth 1", "is an estimate"),
        ("solve seven", "MAX (who moves first here) wins"),
        ("solve connect4 --depth 1", "only a guess"),
    ],
)
def test_a_page_has_the_terminals_conclusion(command, conclusion, tmp_path, capsys):
    assert main([*command.split(), "-o", str(tmp_path / "page.html")]) == 0
    assert conclusion in capsys.readouterr().out
    assert conclusion in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("width", [360, 700])
def test_boxes_suit_a_finger_and_show_all_that_is_typed(page, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 640})
    open_tree(page, tmp_path, "[[3,17,8],[2,4,6],[14,5,2]]")
    page.keyboard.press("p")
    practise(page, {"α at A": "-inf 10", "β at C": "inf 14 12 10", "B": "<= 17.25"}, cuts=())
    boxes = page.eval_on_selector_all(
        "input",
        "all => all.map(e => [e.offsetWidth, e.offsetHeight, e.scrollWidth - e.clientWidth])",
    )
    assert all(wide >= 24 and tall >= 24 and hidden <= 0 for wide, tall, hidden in boxes), boxes
    assert width > 640 or is_on_screen(page, ".picture svg")


@pytest.mark.parametrize(("shape", "pages"), [("3x2x2", 1), ("2x2x2x2", 1), ("2x30", None)])
def test_a_wide_sheet_prints_every_leaf_at_8_points_or_more(page, tmp_path, need, shape, pages):
    need(shutil.which("pdftohtml"), "pdftohtml")
    flags = ["--seed", "1", "--shape", shape, "--values", "77", "77"]
    assert main(["exercise", *flags, "-o", str(tmp_path / "set.html")]) == 0
    page.goto((tmp_path / "set.html").as_uri())
    page.pdf(path=tmp_path / "set.pdf", prefer_css_page_size=True)
    command = ["pdftohtml", "-xml", "-stdout", "-zoom", "3", "-i", tmp_path / "set.pdf"]
    printed = ElementTree.fromstring(subprocess.check_output(command))
    assert min(int(font.get("size")) for font in printed.iter("fontspec")) >= 3 * 8
    words = " ".join(printed.itertext()).split()
    assert words.count("77") == prod(map(int, shape.split("x")))
    assert pages in (None, len(printed.findall("page")))


def test_a_page_works_in_a_sandboxed_frame(page):
    html = to_html(alphabeta(parse_tree(TREE), trace=True).trace)
    page.set_content('<iframe sandbox="allow-scripts" width="600" height="400"></iframe>')
    page.evaluate("html => document.querySelector('iframe').srcdoc = html", html)
    frame = page.frame_locator("iframe")
    assert frame.locator(".rules").inner_text() == "Alpha-beta, left to right, cut at α ≥ β."
    frame.get_by_role("button", name="Practice").click()
    frame.get_by_label("value of D").fill("5")
    frame.get_by_role("button", name="Check").click()
    assert frame.locator(".message").inner_text().startswith("First mistake, at step 10")


def test_stepping_and_practice_in_firefox(firefox, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    assert main(["tree", TREE, "-o", str(tmp_path / "tree.html")]) == 0
    firefox.navigate((tmp_path / "tree.html").as_uri())
    find('[name="last"]').click()
    assert find(".message").text.startswith("The value of the tree is 5.")
    find('[name="practice"]').click()
    for name in ("E2", "G"):
        find(f'[aria-label="cut {name}"]').click()
    for name, value in VALUES.items():
        find(f'[aria-label="value of {name}"]').send_keys(value)
    firefox.refresh()
    find('[name="check"]').click()
    assert find(".message").text == "All correct."


MARK_EACH = """answers => {
  const data = JSON.parse(document.querySelector(".tree script").textContent);
  const verdict = (typed) =>
    markAnswer(data, (kind, node) => typed[`${data.nodes[node].name} ${kind}`]);
  return answers.map((typed) => verdict(typed).text);
}"""


@pytest.mark.parametrize(
    "flags",
    [
        "--min-cuts 2 --order rtl",
        "--chance 2 --bounds 0 9",
        "--algorithm expectimax",
        "--algorithm maxn",
    ],
)
def test_the_page_and_the_checker_find_the_same_first_mistake(page, tmp_path, flags):
    open_key(page, tmp_path, f"--seed 2 --shape 2x3x2 {flags}")
    exercises = load_set(tmp_path / "set-exercises.json").exercises
    key, right, generator = picture_of(exercises[0].worked), {}, random.Random(1)
    for figure in key.root.walk():
        right |= {f"{child.name} cut": True for child in figure.pruned if figure.node}
        if figure.searched:
            right[f"{figure.name} value"] = figure.value
            for edge in ("alpha", "beta") if key.shows_window(figure) else ():
                right[f"{figure.name} {edge}"] = " ".join(
                    number(v) for _, v in figure.history(edge)
                )
    answers = [right]
    for field in generator.choices(list(right), k=25):
        alike = [right[each] for each in right if ("value" in each) == ("value" in field)]
        texts = [each for each in alike if each is not True]
        answers.append(right | {field: False if "cut" in field else generator.choice(texts)})
    said = page.evaluate(MARK_EACH, answers)
    assert said[0] == "All correct." and len(set(said)) > 5
    for typed, text in zip(answers, said, strict=True):
        lines = {}
        for field in filter(typed.get, typed):
            name, kind = field.split()
            words = {"cut": "cut", "value": typed[field]}.get(kind, f"{kind} = {typed[field]}")
            lines[name] = f"{lines.get(name, name)} {words}"
        checked = mark_form(Source("\n".join(lines.values()), "mine"), exercises).lines[0]
        assert re.findall(r"at step \d+", text) == re.findall(r"at step \d+", checked)
