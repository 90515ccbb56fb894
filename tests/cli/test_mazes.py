from minimaze.pacman import generate_maze, load_maze


def test_listing_and_showing(minimaze, tmp_path):
    (tmp_path / "layouts").mkdir()
    (tmp_path / "layouts/bad.lay").write_text("%%%")
    listing = minimaze("mazes").stdout
    assert "20x7, 55 dots, 2 capsules, 2 ghosts  (built in)" in listing
    assert "no Pacman" in listing
    assert str(load_maze("testClassic")) in minimaze("mazes", "testclassic").stdout


def test_generating_never_overwrites(minimaze, tmp_path):
    flags = "mazes", "--generate", "--size", "15x9", "--ghosts", 3, "-o", "new.lay", "--seed"
    assert (minimaze(*flags, 4).returncode, minimaze(*flags, 5).returncode) == (0, 2)
    assert load_maze("new", tmp_path) == generate_maze(4, 15, 9, ghosts=3)
