from pathlib import Path


class Layout:
    def __init__(self, rows):
        self.width, self.height = len(rows[0]), len(rows)
        drawn = {(x, y): c for y, row in enumerate(rows[::-1]) for x, c in enumerate(row)}

        def cells(symbols):
            return [cell for cell, symbol in drawn.items() if symbol in symbols]

        self.walls, self.dots, self.capsules = set(cells("%")), cells("."), cells("o")
        ghosts = sorted(cells("G1234"), key=lambda cell: (drawn[cell].replace("G", "1"), cell))
        self.starts = cells("P") + ghosts


def getLayout(name):
    return Layout(Path("layouts", f"{name}.lay").read_text().strip().splitlines())
