"""The connection to a provider, shared by all of a service's calls."""

from functools import partial
from typing import Self
from urllib.parse import quote

import aiohttp

from paceline_llm.call import Call
from paceline_llm.dialects import request_body
from paceline_llm.receipt import Receipt, receipt_of_generation
from paceline_llm.request import ChatRequest
from paceline_llm.settings import KEY_VARIABLES, Dialect, ProviderSettings
from paceline_llm.wire import as_object, parse_object

_LOOK_UP_TIMEOUT = aiohttp.ClientTimeout(total=5)


class Provider:
    """`async with Provider(settings) as provider`. It never retries a call: callers decide."""

    _session: aiohttp.ClientSession

    def __init__(self, settings: ProviderSettings) -> None:
        self.settings = settings

    async def __aenter__(self) -> Self:
        key = self.settings.api_key
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else None,
            # Past aiohttp's default of 100, a call would spend its deadline in a hidden queue.
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._session.close()

    def call(self, request: ChatRequest) -> Call:
        """Nothing is sent until the call is entered."""
        if not self.settings.configured:
            # The default URL is OpenRouter's, and no prompt goes there unasked.
            raise RuntimeError(f"no provider: set {KEY_VARIABLES}, or PACELINE_LLM_BASE_URL")
        send = partial(
            self._session.post,
            f"{self.settings.url}/chat/completions",
            json=request_body(request, self.settings),
            headers={"X-Trace-Id": quote(request.trace_id)} if request.trace_id else None,
            allow_redirects=False,
        )
        return Call(request, send)

    async def look_up_cost(self, provider_call_id: str) -> Receipt | None:
        """The bill for a call that ended without its usage frame, or `None` if there is none yet.

        Only OpenRouter keeps such a record, and it takes a while to write it.
        """
        if not self.settings.configured or self.settings.dialect is not Dialect.OPENROUTER:
            return None
        try:
            async with self._session.get(
                f"{self.settings.url}/generation",
                params={"id": provider_call_id},
                timeout=_LOOK_UP_TIMEOUT,
                allow_redirects=False,
            ) as response:
                body = as_object(parse_object(await response.read()))
        except (aiohttp.ClientError, TimeoutError):
            return None
        generation = as_object(body.get("data")) if response.status == 200 else None
        return receipt_of_generation(provider_call_id, generation) if generation else None
