def manhattanDistance(a, b):
    return sum(abs(p - q) for p, q in zip(a, b, strict=True))


def lookup(name, namespace):
    return namespace[name]
