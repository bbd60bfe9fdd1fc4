"""What an orchestrator needs: build the planned steps one call at a time, then publish."""

from collections.abc import Sequence
from contextlib import ExitStack

from reviews_dag.catalog import ancestry
from reviews_dag.engine.session import Outcome, Session, open_session
from reviews_dag.steps import Step
from reviews_dag.storage.workspace import Workspace


class Runner:
    """Serves one run of one market, and holds that market's lock until it is closed."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._exits = ExitStack()
        self._session: Session | None = None
        self._outcomes: dict[str, Outcome] = {}
        self._failures: dict[str, Exception] = {}

    def build(self, market: str, step: Step, plan: Sequence[Step]) -> Outcome:
        """Build `step`, one of `plan`; the last step of the plan also publishes.

        Planned steps that this runner has not seen, since they ran in another process or in an
        attempt that is being retried, are picked up from the store.
        """
        if self._session is None:
            self._session = self._exits.enter_context(open_session(self.workspace, market))
        publishes = step.name == plan[-1].name
        for needed in plan if publishes else ancestry(step, plan):
            self._build_once(self._session, needed)
        if publishes:
            self._session.publish()
        return self._outcomes[step.name]

    def close(self) -> None:
        self._exits.close()

    def _build_once(self, session: Session, step: Step) -> None:
        if step.name in self._failures:
            raise self._failures[step.name]
        if step.name not in self._outcomes:
            try:
                self._outcomes[step.name] = session.build(step)
            except Exception as error:
                self._failures[step.name] = error
                raise
