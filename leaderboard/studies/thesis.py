"""Chapter 4 of Vandenhof's thesis (2020), as data: its grids, its figures and its claims.

Every number here is the thesis's, from its appendix B: a median over 10 seeds in its own maze.
Where a claim is vague, its text gives in brackets the reading that is tested.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from leaderboard.studies.claims import (
    FINAL_SHARE,
    QUERIES,
    REWARD,
    SHARE,
    UNASKED,
    Above,
    Claim,
    Descending,
    Multiple,
    Never,
    Reaches,
    Similar,
)

SEEDS = 10


class Published(NamedTuple):
    net_reward: float
    spent: float = 0.0


class Original(NamedTuple):
    """The thesis's own runs, and the track that stands for them.

    Attributes:
        caveat: How that track still differs.
    """

    runs: str
    track: str
    caveat: str = ""


_MAZE = Original(
    "1,000,000 steps in its own maze",
    "maze",
    "Our maze is a reconstruction, so compare orders and not digits.",
)
_PIXELS = Original("10,000,000 steps from pixels", "freeway")


@dataclass(frozen=True)
class Point:
    """One line of a study's table.

    Attributes:
        changes: How its setting differs from the track's.
        budget_of: The point whose number of queries is this agent's `budget`.
    """

    label: str
    agent: str
    published: Published | None
    changes: Mapping[str, float] = field(default_factory=dict)
    budget_of: str | None = None

    @property
    def key(self) -> str:
        """Its name on the command line: the agent, or the value that varies."""
        return self.label.rpartition(" ")[2]


@dataclass(frozen=True)
class Study:
    """One experiment, on one track's env.

    Attributes:
        source: Where the thesis has its table and its figures.
        published_on: What the thesis's figures are of.
        swaps: The agents that stand in for published ones, by the published one's name.
    """

    name: str
    summary: str
    source: str
    points: tuple[Point, ...]
    claims: tuple[Claim, ...]
    track: str = "maze"
    published_on: Original = _MAZE
    swaps: Mapping[str, str] = field(default_factory=dict)


def _agent(name: str, net_reward: float, spent: float = 0.0) -> Point:
    return Point(name, name, Published(net_reward, spent))


_VOE = _agent("voe", 21_908)
_VOEQ = _agent("voeq", 25_941.36, 143.14)

_THOMPSONS = ("thompson", "episodic-thompson")
_EXPLORERS = ("voe", "ucb", *_THOMPSONS, "voi", "epsilon-greedy")
_IDS = (Point("dqn-ids", "dqn-ids", None), Point("c51-ids", "c51-ids", None))
_EXPLORATION_CLAIMS = (
    Above("VOE earns the most", REWARD, ("voe",), _EXPLORERS[1:]),
    Above("UCB earns more than all but VOE", REWARD, ("ucb",), _EXPLORERS[2:]),
    Above("VOE does better than VOI, which it simplifies", REWARD, ("voe",), ("voi",)),
    Above("Epsilon-greedy earns the least", REWARD, _EXPLORERS[:-1], ("epsilon-greedy",)),
    Similar(
        "The two Thompson samplers do alike (within 10% of the optimum)", SHARE, _THOMPSONS, 0.1
    ),
    Above(
        "DQN-IDS beats Bootstrapped DQN (the IDS poster, of Atari games)",
        REWARD,
        ("dqn-ids",),
        ("episodic-thompson",),
    ),
    Above("C51-IDS beats DQN-IDS (likewise)", REWARD, ("c51-ids",), ("dqn-ids",)),
)


def _exploration(
    track: str, original: Original, figures: tuple[float, ...], *claims: Claim
) -> Study:
    return Study(
        "exploration",
        "Ways of exploring, without a teacher",
        "table B.1, figure 4.3",
        (*map(_agent, _EXPLORERS, figures, strict=True), *_IDS),
        (*_EXPLORATION_CLAIMS, *claims),
        track,
        original,
    )


_IN_MAZE = (21_908, 21_813, 21_276.5, 20_125, 5_834.5, -1_447)
_IN_FREEWAY = (104_439, 100_313, 53_871, 55_029, 79_747, 51_047)
_ENDS_WELL = Reaches(
    "VOE and both Thompson samplers end near the optimum (above 90% of it)",
    FINAL_SHARE,
    ("voe", *_THOMPSONS),
    0.9,
)

_BASELINES = (
    _VOE,
    _agent("always-ask", 9_380.77, 19_701.23),
    _agent("epsilon-voeq", 25_613.28, 712.22),
    _agent("voeq-epsilon", 8_629.98, 443.02),
    Point("pi-query", "pi-query", Published(23_640.10, 142.90), budget_of="voeq"),
)
_ASKING = Study(
    "asking",
    "VOE/Q against other ways of asking",
    "table B.2, figures 4.4 and 4.5",
    (_VOEQ, *_BASELINES),
    (
        Above("VOE/Q beats every baseline", REWARD, ("voeq",), tuple(p.label for p in _BASELINES)),
        Above("VOE/Q beats asking as often at random", REWARD, ("voeq",), ("pi-query",)),
        Above("Asking at random beats never asking", REWARD, ("pi-query",), ("voe",)),
        Above(
            "epsilon-voeq is the best baseline",
            REWARD,
            ("epsilon-voeq",),
            ("voe", "always-ask", "voeq-epsilon", "pi-query"),
        ),
        Multiple(
            "epsilon-voeq asks nearly five times as often as VOE/Q (over four times)",
            QUERIES,
            ("epsilon-voeq", "voeq"),
            4,
        ),
        Above("voeq-epsilon asks more often than VOE/Q", QUERIES, ("voeq-epsilon",), ("voeq",)),
        Above("voeq-epsilon does worse than never asking", REWARD, ("voe",), ("voeq-epsilon",)),
    ),
)

_BY_PRICE = {
    0.0: Published(29_411, 0),
    0.00125: Published(28_138.64, 198.36),
    0.0025: Published(27_367.90, 429.60),
    0.005: Published(26_467.22, 790.78),
    0.01: Published(26_140.39, 317.61),
    0.02: _VOEQ.published,
    0.04: Published(25_498.66, 53.84),
    0.08: Published(25_231.02, 14.48),
}
_PRICES = tuple(f"price {price:g}" for price in _BY_PRICE)
_PRICE = Study(
    "price",
    "VOE/Q as the price of a query varies",
    "table B.3, figures 4.6 and 4.7",
    (
        *(Point(f"price {c:g}", "voeq", seen, {"query_cost": c}) for c, seen in _BY_PRICE.items()),
        _VOE,
    ),
    (
        Descending("The cheaper the queries, the more VOE/Q earns", REWARD, _PRICES),
        Descending("The cheaper the queries, the more VOE/Q asks", QUERIES, _PRICES),
        Never("At price 0 VOE/Q always asks (theorem 3)", UNASKED, ("price 0",)),
        Above("At every price VOE/Q beats never asking", REWARD, _PRICES, ("voe",)),
    ),
)

_BY_QUALITY = {
    0.0: Published(786.67, 81.83),
    0.125: Published(13_150.85, 73.15),
    0.25: Published(20_388.04, 80.96),
    0.375: Published(24_199.64, 97.36),
    0.5: Published(23_615.28, 121.22),
    0.625: Published(22_230.70, 162.80),
    0.75: Published(23_072.85, 148.65),
    0.875: Published(23_964.27, 132.23),
    1.0: _VOEQ.published,
}
_QUALITIES = tuple(f"p {p:g}" for p in _BY_QUALITY)
_TEACHER_QUALITY = Study(
    "teacher-quality",
    "VOE/Q with a teacher that is right with probability p",
    "table B.4, figure 4.8",
    (*(Point(f"p {p:g}", "voeq", seen, {"teacher_p": p}) for p, seen in _BY_QUALITY.items()), _VOE),
    (
        Above("The perfect teacher is the best", REWARD, ("p 1",), _QUALITIES[:-1]),
        Above("The adversary is the worst", REWARD, _QUALITIES[1:], ("p 0",)),
        Above("Any teacher better than chance beats none", REWARD, _QUALITIES[3:], ("voe",)),
        Above(
            "p 0.375 beats the better imperfect teachers (perhaps by chance, the thesis says)",
            REWARD,
            ("p 0.375",),
            _QUALITIES[4:-1],
        ),
    ),
)

_SUPERVISED = Study(
    "supervised",
    "VOE/Q with and without the supervised update",
    "table B.5, figure 4.9",
    (_agent("voeq-sl", 27_271.38, 13.62), _VOEQ),
    (
        Above("The supervised update earns more", REWARD, ("voeq-sl",), ("voeq",)),
        Multiple(
            "It needs nearly ten times fewer queries (over eight times)",
            QUERIES,
            ("voeq", "voeq-sl"),
            8,
        ),
    ),
)

STUDIES = (
    _exploration("maze", _MAZE, _IN_MAZE, _ENDS_WELL),
    _exploration("freeway", _PIXELS, _IN_FREEWAY),
    _exploration("freeway-objects", _PIXELS, _IN_FREEWAY),
    _ASKING,
    _PRICE,
    _TEACHER_QUALITY,
    _SUPERVISED,
)
