"""Starts NATS and Postgres from the programs that are installed on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from paceline_stack.install import NATS, POSTGRES, ensure_installed
from paceline_stack.local_nats import LocalNats
from paceline_stack.local_postgres import POSTGRES_FOLDER, LocalPostgres, postgres_home
from paceline_stack.process import until_ready
from paceline_stack.servers import Broker, Server, ServerConfig


@contextmanager
def local_servers(config: ServerConfig) -> Iterator[tuple[Broker, Server]]:
    ensure_installed([NATS, POSTGRES], config.say)
    config.say("Starting NATS and Postgres")
    with postgres_home(config.folder / POSTGRES_FOLDER) as home:
        nats, postgres = LocalNats(config), LocalPostgres(config, home)
        nats.launch()
        postgres.create_cluster_if_missing()
        postgres.launch()
        until_ready([nats, postgres])
        try:
            yield nats, postgres
        finally:
            # The process manager kills whatever is still running after this.
            if not config.throwaway:
                nats.stop()
                postgres.stop()
