"""The jobs of the Trees tab: reading, solving and making game trees, as `minimaze tree` does."""

from typing import Any

from minimaze.errors import MinimazeError
from minimaze.lab.browser.session import Form, Outcome, Session, whole_number
from minimaze.search import CHANCE, MAX, Player
from minimaze.trees import recipes, reports
from minimaze.trees.homework import duel, seven
from minimaze.trees.notations import parse_tree, read_shape
from minimaze.trees.tree import Tree, name_nodes, rival

NAME = "your tree"
MAX_DRAWN_NODES = 200


def read_tree(session: Session, form: Form) -> Outcome:
    """Return the typed tree for the drawing. Default names and kinds of nodes are left out."""
    tree = parse_tree(form["tree"], name=NAME, payoffs=form["algorithm"] == "maxn")
    nodes = list(tree.walk())
    if len(nodes) > MAX_DRAWN_NODES:
        raise MinimazeError(f"A tree of over {MAX_DRAWN_NODES} nodes can only be typed.")
    names = [node.name for node in nodes]
    for node in nodes:
        node.name = ""
    are_given = names != [node.name for node in name_nodes(tree).walk()]
    for node, name in zip(nodes, names, strict=True):
        node.name = name if are_given else ""
    return {"tree": _node(tree, MAX)}


def _node(node: Tree, turn: Player) -> Outcome:
    value = node.unknown.written if node.unknown else node.value
    kind = node.player.name.lower() if node.player is not turn else None
    below = turn if node.player is CHANCE else rival(node.player)
    return {
        "children": [_node(child, below) for child in node.children],
        "value": _written(value) if node.is_static or not node.children else None,
        "kind": (kind if node.seat is None else f"player {node.seat + 1}")
        if node.children
        else None,
        "name": node.name,
        "move": node.move,
    }


def _written(value: object) -> str:
    return f"({','.join(map(str, value))})" if isinstance(value, tuple) else str(value)


def work_tree(session: Session, form: Form, blank: bool = False) -> Outcome:
    """Return the page of the worked tree, and the command's notices."""
    flags: dict[str, Any] = {name: form[name] for name in ("algorithm", "ties")}
    flags |= {name: name in form for name in ("deepen", "prune_chance")}
    flags |= {n: whole_number(form[n]) for n in ("depth", "rounds", "seed") if form.get(n)}
    bounds = [float(bound) for bound in form.get("bounds", "").split()] or None
    options = reports.TreeOptions(
        **flags, order=form.get("order", "ltr"), bounds=bounds, blank=blank
    )
    report = reports.work_tree(form["tree"], options, NAME)
    page = report.page()  # which has the summary, and hides it during practice
    return {
        "page": page,
        "text": "" if page else "\n".join(report.summary),
        "notices": report.notices,
    }


def practise_tree(session: Session, form: Form) -> Outcome:
    """Return a page on which the student works the tree, with no answer on it."""
    return work_tree(session, form, blank=True)


def fresh_tree(session: Session, form: Form) -> Outcome:
    """Return the text of a random tree."""
    rules: list[Any] = [form["algorithm"], form.get("order", "ltr"), form["ties"]]
    return {"text": recipes.fresh_tree(read_shape(form["shape"]), *rules)}


def check_duel(session: Session, form: Form) -> Outcome:
    """Check the answers to the homework's problem 1."""
    counts = duel.check_action_counts(form["max"], form["min"])
    return {"text": "\n".join([*counts.lines, *duel.check_duel_code(form["code"]).lines])}


def practise_seven(session: Session, form: Form) -> Outcome:
    """Return the page on which the student works the homework's problem 5."""
    steps = [int(step) for step in form["steps"].replace(",", " ").split()]
    return {"page": seven.seven_page(whole_number(form["limit"]), steps)}
