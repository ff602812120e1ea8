"""Runs the system's nats-server as a child process."""

import shutil

from paceline_stack.errors import StackError
from paceline_stack.install import NATS, installed
from paceline_stack.ports import LOOPBACK, free_port, greets_with
from paceline_stack.process import Command, Process
from paceline_stack.servers import NATS_CONFIG, ServerConfig, nats_url

NATS_FOLDER = "nats"


class LocalNats(Process):
    def __init__(self, config: ServerConfig, name: str = NATS_FOLDER, *options: str) -> None:
        self._port = free_port()
        self._store = config.folder / name
        self.url = nats_url(config.nats_password, self._port)
        program = next(iter(installed(NATS).values()))
        address = ("-a", LOOPBACK, "-p", str(self._port))
        command = Command(
            [program, "-c", NATS_CONFIG, "-sd", self._store, *address, *options],
            env={**config.env, "NATS_QUOTED_PASSWORD": f'"{config.nats_password}"'},
            cwd=config.folder,
        )
        super().__init__(name, command, config.manager)

    def is_ready(self) -> bool:
        return greets_with(self._port, b"INFO")

    def stop(self) -> None:
        self.terminate()
        self.exits_within(30)
        self.kill()

    def wipe(self) -> None:
        if self.running:
            raise StackError("Stop NATS before wiping its store.")
        if self._store.exists():
            shutil.rmtree(self._store)
