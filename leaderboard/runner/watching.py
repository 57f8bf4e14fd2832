"""An agent's optional methods: its metrics, its policy for the solo tests, and its closing.

None of them can fail a run. An agent may have a `policy` that means something else, and a fault
in watching is no reason to lose what is watched.
"""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from askhelp_envs.signatures import signature_of
from leaderboard.meter import Meter, solo_points
from leaderboard.own_code import generators_kept
from leaderboard.records import RunFiles
from leaderboard.runner.job import Run, Supervisor
from leaderboard.runner.logs import EventLog
from reference_agents.interface import Agent


class Watcher:
    """Looks at the agent at each point of the curve.

    Attributes:
        is_suspended: The run will go on from a checkpoint, so the agent is not to be closed.
    """

    def __init__(
        self, run: Run, meter: Meter, agent: Agent, logs: RunFiles | None, supervisor: Supervisor
    ) -> None:
        self._run, self._meter, self._supervisor = run, meter, supervisor
        self._methods = {
            name: method for name in ("metrics", "policy", "close") if (method := _own(agent, name))
        }
        # A preset never draws from the global generators, and copying them takes time.
        self._undoing_draws = nullcontext if run.agent.code is None else generators_kept
        self._solo_points = solo_points(run.setting.steps)
        self._log = logs and EventLog(run, logs, meter.ledger)
        self.is_suspended = False

    def look(self) -> None:
        ledger, figures = self._meter.ledger, {}
        if metrics := self._methods.get("metrics"):
            with self._trying("metrics"), self._undoing_draws():
                figures = {str(name): float(value) for name, value in metrics().items()}
                ledger.add_metrics(figures)
        if (policy := self._methods.get("policy")) and len(ledger.actions) in self._solo_points:
            with self._trying("policy"), self._undoing_draws():
                self._meter.test_solo(policy())
            if "policy" not in self._methods:
                ledger.solo.clear()  # Or an early test would pass for the last.
        if self._log:
            self._log.write(figures)

    def saved_policy(self, is_wanted: bool) -> bytes | None:
        if is_wanted and self._run.agent.code is None and "policy" in self._methods:
            return bytes(self._methods["policy"]().to_bytes())
        if is_wanted:
            self._supervisor.note(
                f"{self._run.agent.name} has no policy to save: only the presets that learn do. "
                "An agent of your own can write to task.folder."
            )
        return None

    def close(self) -> None:
        if self._log:
            self._log.close()
        if "close" in self._methods and not self.is_suspended:
            with self._trying("close"):
                self._methods["close"]()

    @contextmanager
    def _trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            del self._methods[name]
            self._supervisor.note(
                f"Using {name}() of {self._run.agent.name} failed, so its runs go without it:\n"
                + "".join(traceback.format_exception(error, limit=-1)[1:]).rstrip()
            )


def _own(agent: Agent, name: str) -> Callable[[], Any] | None:
    """The agent's method of this name, if it needs no arguments."""
    method = getattr(agent, name, None)
    if not inspect.ismethod(method):
        return None
    try:
        signature_of(method).bind()
    except TypeError:
        return None
    return method
