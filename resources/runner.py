"""Gives each Dagster run the library's `Runner` for one workspace."""

from collections.abc import Generator
from contextlib import closing, contextmanager

from dagster import ConfigurableResource, InitResourceContext
from pydantic import Field

from reviews_dag.engine.runner import Runner
from reviews_dag.storage.workspace import Workspace


class RunnerResource(ConfigurableResource[Runner]):
    workspace: str = Field(description="The folder that holds the markets and their results.")

    def create_resource(self, context: InitResourceContext) -> Runner:
        return Runner(Workspace(self.workspace))

    @contextmanager
    def yield_for_execution(self, context: InitResourceContext) -> Generator[Runner, None, None]:
        with closing(self.create_resource(context)) as runner:
            yield runner
