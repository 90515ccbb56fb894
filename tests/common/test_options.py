from hypothesis import given
from hypothesis import strategies as st

from minimaze.common.options import format_options, parse_options
from minimaze.errors import MinimazeError
from minimaze.play.lineup import build_pacman
from minimaze.usercode.tracebacks import UserCodeError

KEYS = st.sampled_from(["depth", "evalFn", "weights", "nodes", "seconds", "Depth", ""])
ODD = ["nan", "inf", "-1", "0", "1e400", "9" * 5000, "²", "٣", ".", "a.b", ".a", "x:y", ":"]
TYPED = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=6)
VALUES = st.sampled_from(ODD) | TYPED | st.integers().map(str)
ITEMS = KEYS | st.tuples(KEYS, VALUES).map("=".join)


def test_blanks_and_a_last_comma_make_no_difference():
    assert parse_options(" depth = 3 , fast, ") == {"depth": "3", "fast": 1}


@given(
    st.sampled_from(["AlphaBetaAgent", "GreedyAgent", "UltimateAgent"]), st.lists(ITEMS, max_size=2)
)
def test_any_options_build_an_agent_or_get_a_message(agent, items):
    try:
        options = parse_options(",".join(items))
        assert parse_options(format_options(options)) == options
        assert build_pacman(agent, options).index == 0
    except MinimazeError as error:
        assert not isinstance(error, UserCodeError)  # which is how a crash of ours would show
