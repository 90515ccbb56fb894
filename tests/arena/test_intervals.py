import math
import random

import pytest

from minimaze.arena.comparison import judge
from minimaze.play.intervals import mean_interval, rate_interval, score_interval, student_t

TRIALS = 1500


def pacman_score(rng, win_rate=0.7):
    """Two humps, as real scores have."""
    return rng.gauss(1300, 200) if rng.random() < win_rate else rng.gauss(0, 250)


@pytest.mark.parametrize(
    ("confidence", "freedom", "t"),
    [(0.95, 1, 12.706), (0.95, 2, 4.303), (0.95, 9, 2.262), (0.99, 4, 4.604), (0.95, 10**6, 1.961)],
)
def test_students_t(confidence, freedom, t):
    assert student_t(confidence, freedom) == pytest.approx(t, abs=0.001)


def test_small_cases():
    assert mean_interval([1, 2, 3]) == pytest.approx((2, -0.484, 4.484), abs=0.001)
    assert mean_interval([5]) == (5, -math.inf, math.inf)
    assert rate_interval(10, 10) == pytest.approx((1, 0.7225, 1), abs=0.0001)
    assert rate_interval(0, 10) == pytest.approx((0, 0, 0.2775), abs=0.0001)


@pytest.mark.parametrize("games", [10, 30, 100])
@pytest.mark.parametrize("win_rates", [(0.02, 0.2), (0.2, 0.8), (0.8, 0.98)])
def test_the_intervals_cover_the_truth_about_95_times_in_100(games, win_rates):
    rng = random.Random(games)
    means = rates = 0
    for _ in range(TRIALS):
        win_rate = rng.uniform(*win_rates)
        wins = [rng.random() < win_rate for _ in range(games)]
        _, low, high = score_interval([pacman_score(rng, won) for won in wins], wins)
        means += low <= 1300 * win_rate <= high
        _, low, high = rate_interval(sum(wins), games)
        rates += low <= win_rate <= high
    assert means / TRIALS == pytest.approx(0.95, abs=0.025)
    assert rates / TRIALS == pytest.approx(0.95, abs=0.025)


def test_ten_wins_do_not_rule_out_a_loss():
    _, low, high = score_interval([560, 562] * 5, [True] * 10)
    assert (low, high) == pytest.approx((561 - 277.5, 561.75), abs=0.1)


def gaps(rng, games, gain=0):
    return [pacman_score(rng) + gain - pacman_score(rng) for _ in range(games)]


@pytest.mark.parametrize("comparisons", [1, 4])
def test_equal_agents_are_told_apart_in_about_one_run_of_20(comparisons):
    rng = random.Random(1)
    alarms = sum(
        any(judge(gaps(rng, 20), comparisons).verdict != "unclear" for _ in range(comparisons))
        for _ in range(TRIALS)
    )
    assert 0.03 <= alarms / TRIALS <= 0.07


def test_the_advised_games_mostly_settle_it():
    rng = random.Random(2)
    first = gaps(rng, 40)
    first = [gap - sum(first) / 40 + 200 for gap in first]
    unclear = judge(first)
    assert f"about {unclear.more_games} more games" in str(unclear)
    verdicts = [judge(gaps(rng, 40 + unclear.more_games, 200)).verdict for _ in range(300)]
    assert 0.65 <= verdicts.count("better") / 300 <= 0.92


@pytest.mark.parametrize(
    ("differences", "verdict", "more_games"),
    [
        ([0] * 9, "same", None),
        ([7], "unclear", 5),
        ([7, 7], "unclear", 4),
        ([7] * 6, "better", None),
        ([-7, -8] * 3, "worse", None),
        ([-7, 7] * 9, "unclear", None),
    ],
)
def test_verdicts(differences, verdict, more_games):
    assert judge(differences)[1:] == (verdict, more_games)
