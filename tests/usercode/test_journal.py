from pathlib import Path

import pytest

from minimaze import __version__
from minimaze.errors import MinimazeError
from minimaze.usercode.journal import fingerprint, open_journal

SETTINGS = {"-n": 3, "é.py": fingerprint(b"old")}


def interrupted(settings=SETTINGS, results=(("a", 1), ("b", [2])), **how):
    with pytest.raises(KeyboardInterrupt), open_journal("arena", settings, **how) as journal:
        for key, result in results:
            journal.save(key, result)
        raise KeyboardInterrupt
    return journal.path


def resumed(settings=SETTINGS, **how):
    with open_journal("arena", settings, resume=True, **how) as journal:
        return dict(journal.saved())


def test_a_kill_at_any_byte_loses_only_the_torn_line():
    path = interrupted()
    whole = path.read_bytes()
    for size in range(whole.index(b"\n"), len(whole) + 1):
        path.write_bytes(whole[:size])
        interrupted(results=[("c", 3)], resume=True)
        kept = [("a", 1), ("b", [2])][: max(0, whole[:size].count(b"\n") - 1)]
        assert resumed() == dict([*kept, ("c", 3)])


def test_other_settings_are_refused_by_name():
    path = interrupted()
    before = path.read_bytes()
    with pytest.raises(
        MinimazeError, match=r"-n was 3 and is now 4; é.py has changed; b.py is new"
    ):
        resumed({"-n": 4, "é.py": fingerprint(b"new"), "b.py": fingerprint(b"")})
    assert path.read_bytes() == before


def test_a_setting_left_open_comes_from_the_file():
    interrupted(defaults={"--seed": 7})
    with open_journal("arena", SETTINGS, resume=True, defaults={"--seed": 8}) as journal:
        assert journal.settings["--seed"] == 7
    with pytest.raises(MinimazeError, match="--seed was 7 and is now 8"):
        resumed(SETTINGS | {"--seed": 8})


def test_later_runs_keep_an_unfinished_one_and_the_last_finished():
    interrupted()
    for games in (4, 5):
        with open_journal("arena", {"-n": games}) as journal:
            journal.save("z", games)
    assert sorted(path.stem for path in Path(".minimaze").glob("*.jsonl")) == ["arena-1", "arena-3"]
    assert resumed() == {"a": 1, "b": [2]}


def test_a_damaged_setting_that_was_left_open_is_refused():
    interrupted(defaults={"--seed": "n/a"})
    with pytest.raises(MinimazeError, match='"--seed" is missing, or is not a whole number'):
        resumed(defaults={"--seed": 8})


def test_a_named_file_is_never_overwritten():
    path = Path("mine.txt")
    path.write_text("precious")
    with pytest.raises(MinimazeError, match="exists"), open_journal("arena", SETTINGS, path):
        pass
    with pytest.raises(MinimazeError, match="not a minimaze journal"):
        resumed(path=path)
    assert path.read_text() == "precious"


def test_nothing_to_resume():
    with pytest.raises(MinimazeError, match="no saved arena run"):
        resumed()


def test_a_run_goes_on_where_nothing_can_be_saved(capsys):
    Path(".minimaze").write_text("")
    with open_journal("arena", SETTINGS) as journal:
        journal.save("a", 1)
    assert "cannot be resumed" in capsys.readouterr().err


VERSION_1 = (
    '{"format": "minimaze-journal", "version": 1, "kind": "arena", '
    f'"settings": {{"-n": 3, "minimaze\'s version": "{__version__}"}}}}\n'
    '["a",{"points":1}]\n"finished"\n'
)


@pytest.mark.parametrize("text", [VERSION_1, "\ufeff" + VERSION_1.replace("\n", "\r\n") + "\r\n"])
def test_version_1_is_read(text):
    Path("run.jsonl").write_bytes(text.encode())
    assert resumed({"-n": 3}, path=Path("run.jsonl")) == {"a": {"points": 1}}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer format 2"),
        ('"arena"', '"tune"', "from a run of tune"),
        ('["a",', '["a"', "line 2: this result is damaged"),
    ],
)
def test_other_files_are_refused(old, new, message):
    Path("run.jsonl").write_text(VERSION_1.replace(old, new))
    with pytest.raises(MinimazeError, match=message):
        resumed({"-n": 3}, path=Path("run.jsonl"))
