"""The synchronous client: the asynchronous one, run on a loop of its own."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from paceline.client import AsyncClient

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._runner.run(method(self._client, *args, **kwargs))

    return call


class Client:
    """`AsyncClient` for code with no event loop. Use it from one thread at a time."""

    def __init__(
        self,
        url: str,
        app_key: str,
        *,
        user_id: str | None = None,
        folder: Path | str | None = None,
        long_poll: bool = True,
    ) -> None:
        self._client = AsyncClient(
            url, app_key, user_id=user_id, folder=folder, long_poll=long_poll
        )
        self._runner = asyncio.Runner()
        self.url = self._client.url
        self.user_id = self._client.user_id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        # A closed runner cannot run again, and closing twice must be harmless.
        runner, self._runner = self._runner, asyncio.Runner()
        with runner:
            runner.run(self._client.close())

    health = _blocking(AsyncClient.health)
    features = _blocking(AsyncClient.features)
    stats = _blocking(AsyncClient.stats)
    start_job = _blocking(AsyncClient.start_job)
    get_job = _blocking(AsyncClient.get_job)
    delete_job = _blocking(AsyncClient.delete_job)
    generate_plan = _blocking(AsyncClient.generate_plan)
    plan = _blocking(AsyncClient.plan)
    resume = _blocking(AsyncClient.resume)
