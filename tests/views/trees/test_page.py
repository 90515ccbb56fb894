import pytest

from minimaze.cli import main

TREE = "[[[3,5],[6,9]],[[1,2],[0,-1]]]"
VALUES = {"D": "5", "E": ">= 6", "B": "5", "F": "2", "C": "≤2", "A": "5"}


@pytest.fixture
def tree(page, tmp_path):
    assert main(["tree", TREE, "-o", str(tmp_path / "tree.html")]) == 0
    page.goto((tmp_path / "tree.html").as_uri())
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
        ({"B": ""}, ["E2", "G"], "Right so far. Next, give B a number."),
    ],
)
def test_practice_names_the_first_mistake(tree, values, cuts, verdict):
    tree.keyboard.press("End")
    tree.keyboard.press("p")
    assert shown(tree, "value") == shown(tree, "cross") == []
    for name in cuts:
        tree.get_by_label(f"cut {name}", exact=True).check()
    for name, value in (VALUES | values).items():
        tree.get_by_label(f"value of {name}").fill(value)
    tree.keyboard.press("Enter")
    assert verdict in tree.inner_text(".message")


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
