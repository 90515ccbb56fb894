"""Rewriting a student's file so that it reads differently and does the same."""

import ast
import io
import tokenize

# Names that a diagnosis could be misled by, if it read names.
MISLEADING = [
    "alpha", "beta", "minimaxEvaluation", "maxValue", "minValue", "pacmanTurn", "ghost", "agent",
    "better", "evaluate", "shuffle", "successor", "isOver", "legalActions", "DEPTH", "a", "b",
]  # fmt: skip


def restyled(code, rng):
    """Return new text, and for each of its lines the old lines that its statement came from."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            node.origins = {node.lineno}
    agent = tree.body[-1]
    Loops(rng).visit(agent)
    rename(agent, rng)
    text = reformatted(ast.unparse(ast.fix_missing_locations(tree)), rng)
    origins = {}
    for old, new in zip(statements(tree), statements(ast.parse(text)), strict=True):
        origins |= dict.fromkeys(range(new.lineno, new.end_lineno + 1), old.origins)
    return text, origins


def statements(tree):
    """Return the statements, the outer ones first."""
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def rename(agent, rng):
    nodes = list(ast.walk(agent))
    stores = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    own = {getattr(node, "id", None) or getattr(node, "attr", None) for node in stores}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own = sorted(own - {None, "getAction", "__init__", "self", "depth", "index", "key"})
    pool = MISLEADING + [f"x{number}" for number in range(len(own) - len(MISLEADING))]
    names = dict(zip(own, rng.sample(pool, len(own)), strict=True))
    for node in nodes:
        for field in "id", "attr", "name", "arg":
            if getattr(node, field, None) in names:
                setattr(node, field, names[getattr(node, field)])


def reformatted(text, rng):
    """Break some lines inside their brackets, and add blank lines and comments."""
    lines, brackets, breaks = text.split("\n"), 0, []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.OP:
            brackets += (token.string in "([{") - (token.string in ")]}")
            if brackets and token.string in "(," and rng.random() < 0.2:
                breaks.append(token.end)
    for row, column in reversed(breaks):
        lines[row - 1] = f"{lines[row - 1][:column]}\n{lines[row - 1][column:]}"
    return "\n".join(line + rng.choice(["", "", "\n", "  # alpha"]) for line in lines)


class Loops(ast.NodeTransformer):
    """Turns loops into generators or comprehensions, and comprehensions into loops."""

    def __init__(self, rng):
        self.rng = rng

    def visit_For(self, node):
        self.generic_visit(node)
        target, items, line = ast.unparse(node.target), ast.unparse(node.iter), node.body[0]
        made = isinstance(line, ast.Assign) and len(line.targets) == 1 and node.body[1:]
        if made and getattr(getattr(line.value, "func", None), "attr", "") == "generateSuccessor":
            child, pair = ast.unparse(line.targets[0]), f"({target}), {ast.unparse(line.value)}"
            if self.rng.random() < 0.5:
                code = f"for ({target}), {child} in (({pair}) for {target} in {items}): pass"
            else:
                code = f"def lazily():\n for {target} in {items}: yield {pair}\n"
                code += f"for ({target}), {child} in lazily(): pass"
            new = parsed(code, node.origins | line.origins)
            new[-1].body = node.body[1:]
            return new
        appended = isinstance(line, ast.Expr) and getattr(line.value, "func", None)
        if getattr(appended, "attr", "") == "append" and len(node.body) == 1:
            value, name = ast.unparse(line.value.args[0]), ast.unparse(appended.value)
            code = f"{name} += [{value} for {target} in {items}]"
            return parsed(code, node.origins | line.origins)
        node.iter = ast.parse(f"(each for each in {items})", mode="eval").body
        return node

    def visit_Assign(self, node):
        if not isinstance(node.value, ast.ListComp) or node.value.generators[0].ifs:
            return node
        name, [loop] = ast.unparse(node.targets[0]), node.value.generators
        code = f"{name} = []\nfor {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:\n"
        return parsed(f"{code} {name}.append({ast.unparse(node.value.elt)})", node.origins)


def parsed(code, origins):
    tree = ast.parse(code)
    for node in statements(tree):
        node.origins = origins
    return tree.body
