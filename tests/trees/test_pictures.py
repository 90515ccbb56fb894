import random
import shutil
import subprocess
from itertools import takewhile
from xml.etree import ElementTree

import pytest

from minimaze.common.words import for_console
from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Seven, TicTacToe, parse_tree
from minimaze.search import alphabeta, expectimax, minimax
from minimaze.views.trees import to_html, to_svg, to_text, to_tikz

BOOK = "[[3,12,8],[2,4,6],[14,5,2]]"
LABELS = ["<b>", "a&b", "x_1", "50%", r"\end{x}$#~^", "</script>"]
AWKWARD = "{} (max)\n  {}: {}\n    {}: {} = 1\n  {} = 2\n  Zoë ≠ 中 = 0".format(*LABELS)


def trace(text, **options):
    return alphabeta(parse_tree(text), trace=True, **options).trace


def marks(svg, role):
    return [each for each in ElementTree.fromstring(svg).iter() if each.get("class") == role]


def test_text():
    assert to_text(trace("[[3, 12], [2, 4]]")) == (
        "▲ A  (3)  α = -∞ → 3  β = ∞\n"
        "├─ ▼ B  (3) ↑  α = -∞  β = ∞ → 3  best move\n"
        "│  ├─ ▲ B1  (3) ↑\n"
        "│  └─ ▲ B2  (12) ↑\n"
        "└─ ▼ C  (≤ 2) ↑  α = 3  β = ∞ → 2\n"
        "   ├─ ▲ C1  (2) ↑\n"
        "   └─ ✗ ▲ C2  (4)  never examined\n"
    )


def test_under_expectimax_a_finished_game_at_mins_turn_is_a_circle_too():
    lines = to_text(expectimax(parse_tree("[3, [2, 12]]"), trace=True).trace).splitlines()
    assert lines[1:3] == ["├─ ● A1  (3) ↑", "└─ ● B  (7) ↑  best move"]


def test_a_search_that_kept_no_trace():
    with pytest.raises(MinimazeError, match="trace=True"):
        to_svg(alphabeta(Seven()).trace)


@pytest.mark.parametrize(
    ("leaves", "paper", "parts"),
    [(2, "598pt,845pt", 1), (12, "845pt,598pt", 1), (32, "598pt,845pt", 4)],
)
def test_a_sheet_is_turned_or_split_to_fit_a4(leaves, paper, parts):
    sheet = to_tikz(trace(str([[1, 2]] * (leaves // 2))), title="Exercise", blank=True)
    assert f"papersize={{{paper}}}" in sheet and sheet.count("useasboundingbox") == parts


def test_a_console_without_our_symbols_gets_ascii():
    text = to_text(trace(BOOK))
    assert for_console(text, "utf-8") == text
    assert for_console(text, "cp1252").isascii() and "(<= 2)" in for_console(text, "cp1252")


def test_svg_has_the_books_notation():
    svg = to_svg(trace(BOOK))

    def points_up(triangle):
        tip, base, _ = (float(point.split(",")[1]) for point in triangle.get("points").split())
        return tip < base

    assert [points_up(each) for each in marks(svg, "max")] == [True] * 10
    assert [points_up(each) for each in marks(svg, "min")] == [False] * 3
    assert [each.text for each in marks(svg, "value")] == ["3", "3", "≤ 2", "2"]
    assert [each.text for each in marks(svg, "beta")][-4:] == ["∞", "14", "5", "2"]
    assert [len(marks(svg, role)) for role in ("ring", "arrow", "cross")] == [13, 10, 2 * 2]
    paints = {e.get(key) for e in ElementTree.fromstring(svg).iter() for key in ("fill", "stroke")}
    assert paints == {"black", "white", None}


def test_right_to_left_is_still_drawn_as_typed():
    labels = marks(to_svg(trace("[[1, 2], [3, 4]]", order="rtl")), "label")
    leaves = sorted((float(each.get("x")), each.text) for each in labels if len(each.text) == 2)
    assert [text for _, text in leaves] == ["B1", "B2", "C1", "C2"]


@pytest.mark.parametrize("draw", [to_text, to_svg, to_tikz, to_html])
def test_a_blank_gives_nothing_away(draw):
    one, other = (trace("[[3, 12], [2, 4]]", order=order) for order in ("ltr", "rtl"))
    assert draw(one) != draw(other)
    sheet = {"blank": True, "has_practice": False}
    assert draw(one, **sheet) == draw(other, **sheet)


def test_pruned_branches_stop_at_the_depth_of_the_search():
    lines = to_text(alphabeta(Seven(30), depth=3, trace=True).trace).splitlines()
    assert len(lines) == 15 and any("never examined" in line for line in lines)


def test_a_tree_past_the_limit_is_not_drawn():
    assert len(to_text(trace(str([1] * 1_999))).splitlines()) == 2_000
    with pytest.raises(LimitError, match="over 2,000 nodes"):
        to_text(trace(str([1] * 2_000)))


@pytest.mark.parametrize("draw", [to_text, to_svg, to_tikz, to_html])
def test_the_deepest_tree_is_drawn(draw):
    assert "GR1" in draw(trace("[" * 200 + "1" + "]" * 200))


def test_labels_come_out_as_typed_in_svg():
    texts = list(ElementTree.fromstring(to_svg(trace(AWKWARD + "\n  bell\a = 0"))).itertext())
    assert {*LABELS, "Zoë ≠ 中"} <= set(texts)


def test_labels_come_out_as_typed_in_html(page, tmp_path):
    (tmp_path / "tree.html").write_text(to_html(trace(AWKWARD)), encoding="utf-8")
    page.goto((tmp_path / "tree.html").as_uri())
    assert set(LABELS) <= set(page.locator("svg text").all_text_contents())
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".message").startswith("Enter <b> (MAX)")
    assert page.locator("b").count() == 0


def random_tree(shape, generator):
    if not shape:
        return generator.choice([generator.randint(-9, 99), generator.randint(-9999, 9999) / 100])
    return [random_tree(shape[1:], generator) for _ in range(shape[0])]


def test_tikz_compiles_with_labels_as_typed(need, tmp_path):
    need(shutil.which("pdflatex") and shutil.which("pdftotext"), "pdflatex and pdftotext")
    wide = str([[10**15] * 100] * 2)  # wider than TeX's longest length
    for name, text, pages in (("labels", AWKWARD, 1), ("wide", wide, 3)):
        (tmp_path / f"{name}.tex").write_text(to_tikz(trace(text)), encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", name]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert log.returncode == 0 and b"(%d page" % pages in log.stdout.replace(b"\n", b"")
    printed = subprocess.check_output(["pdftotext", "labels.pdf", "-"], cwd=tmp_path).decode()
    assert [label for label in LABELS if label not in printed] == []


BOXES = """() => [...document.querySelectorAll("text, ellipse, .max, .min, .arrow")].map((e) => {
  const { x, y, width, height } = e.getBBox();
  return [e.getAttribute("class"), x, y + 1, x + width, y + height - 1];
})"""
HOLDERS = {"label": ("max", "min", "chance"), "value": ("ring",), "given": ("ring",)}


@pytest.mark.parametrize("shape", [(100,), (4, 5, 5), (10, 10), (2,) * 7, "outline", "boards"])
def test_nothing_overlaps(page, shape):
    if shape == "boards":
        node = minimax(TicTacToe(), depth=2, trace=True).trace
    else:
        node = trace(AWKWARD if shape == "outline" else str(random_tree(shape, random.Random(3))))
    page.set_content(to_svg(node))
    boxes = page.evaluate(BOXES)
    width, height = (float(page.get_attribute("svg", side)) for side in ("width", "height"))
    assert all(0 <= a < c <= width and 0 <= b < d <= height for _, a, b, c, d in boxes)

    def holds(outer, inner):
        corners = zip((*outer[1:3], *inner[3:]), (*inner[1:3], *outer[3:]), strict=True)
        return outer[0] in HOLDERS.get(inner[0], ()) and all(low <= high for low, high in corners)

    boxes.sort(key=lambda box: box[1])
    for place, one in enumerate(boxes, start=1):
        for other in takewhile(lambda box, right=one[3]: box[1] < right, boxes[place:]):
            if one[2] < other[4] and other[2] < one[4]:
                assert holds(one, other) or holds(other, one), (one, other)
