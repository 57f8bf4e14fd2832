"""What `board` and `report` share: the options that choose how runs are ranked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from leaderboard.settings import Setting

By = Annotated[
    str | None,
    Option(
        metavar="MEASURE",
        help="net_reward, episode_return or solo_rate. "
        "[default: net_reward in our envs, and episode_return in others]",
    ),
]


def chosen_seeds(number: int | None, first: int, tracks: Sequence[Setting]) -> range | None:
    """The seeds that --seeds and --first-seed name; None if neither is given."""
    from leaderboard.settings import PROTOCOL_SEEDS, seeds_of

    if not (number or first):
        return None
    usual = min(map(seeds_of, tracks), key=len, default=PROTOCOL_SEEDS)
    return range(first, first + (number or len(usual)))
