"""Decides who may read and change a runner's saved data, and how often."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from aiohttp import hdrs, web

from paceline_contracts.errors import ApiError, api_error
from paceline_contracts.quota import Caller
from paceline_contracts.tokens import Refusal
from paceline_gateway.auth import PRINCIPAL, identify
from paceline_gateway.rate_limiter import MAX_KEYS, RateLimiter
from paceline_gateway.routing import GATEWAY, is_runner_path
from paceline_gateway.sign_in.tokens import refusal

# An address gets the requests of this many users.
USERS_AN_ADDRESS = 10


class RunnerLimits:
    """The rate limits of the routes under /api/me, and of calendar and pairing links."""

    def __init__(self, per_minute: int) -> None:
        self._users = RateLimiter(per_minute, "requests from this user")
        self._addresses = RateLimiter(per_minute * USERS_AN_ADDRESS, "requests from this address")
        self._links = RateLimiter(per_minute, "requests with this link")
        self._wrong_links = RateLimiter(per_minute, "wrong links from this address")
        # The hashes of the links that were served, the latest last.
        self._right_links = OrderedDict[str, None]()

    def check_user(self, caller: Caller) -> None:
        """Counts a request, or raises a 429."""
        counted = [(self._users, caller.user_hash)]
        # Anyone can make up user ids. A verified user is not made up, and may share an address.
        if not caller.verified:
            counted.append((self._addresses, caller.ip_hash))
        # A refused request is not counted, so one user cannot use up the limit of their address.
        for limiter, key in counted:
            limiter.check(key)
        for limiter, key in counted:
            limiter.count(key)

    def check_link(self, link_hash: str, ip_hash: str) -> None:
        """Counts a request with a link, or raises a 429."""
        # A calendar service fetches for many people, whose links must outlast one person's guesses.
        if link_hash not in self._right_links:
            self._wrong_links.check(ip_hash)
        self._links.check(link_hash)
        self._links.count(link_hash)

    def record_right_link(self, link_hash: str) -> None:
        self._right_links[link_hash] = None
        self._right_links.move_to_end(link_hash)
        if len(self._right_links) > MAX_KEYS:
            self._right_links.popitem(last=False)

    def record_wrong_link(self, link_hash: str, ip_hash: str) -> None:
        self._right_links.pop(link_hash, None)
        self._wrong_links.count(ip_hash)


RUNNER_LIMITS = web.AppKey("runner_limits", RunnerLimits)


def hash_of_link(secret: str) -> str:
    """Returns what is stored of the secret in a calendar link or a pairing link."""
    return sha256(secret.encode(errors="surrogateescape")).hexdigest()


@contextmanager
def limit_link(request: web.Request, link_hash: str) -> Iterator[None]:
    """Counts a request with a link, or raises a 429. A 404 inside counts as a wrong link."""
    limits = request.app[RUNNER_LIMITS]
    ip_hash = identify(request, request.app[GATEWAY].settings.trusted_proxies).caller.ip_hash
    limits.check_link(link_hash, ip_hash)
    try:
        yield
    except ApiError as error:
        if error.response.status == 404:
            limits.record_wrong_link(link_hash, ip_hash)
        raise


def runner_of(request: web.Request) -> Caller:
    """Returns whose data the request is about, and counts it. Raises a 400, 401 or 429."""
    require_identity(request)
    caller = request[PRINCIPAL].caller
    request.app[RUNNER_LIMITS].check_user(caller)
    return caller


def is_identified(request: web.Request) -> bool:
    """Whether the request names its user well enough to reach their saved data."""
    principal = request[PRINCIPAL]
    if request.app[GATEWAY].settings.issuers:
        return principal.caller.verified
    return bool(principal.user_id)


def require_identity(request: web.Request) -> None:
    """Raises a 400 or 401 unless `is_identified`. An address never stands in: people share one."""
    if is_identified(request):
        return
    if request.app[GATEWAY].settings.issuers:
        message = "Saved plans and runs need sign-in: send the header Authorization: Bearer TOKEN."
        raise refusal(message, Refusal.SIGN_IN_REQUIRED)
    raise api_error(400, "X-User-ID: is required for saved plans and runs")


async def forbid_caching(request: web.Request, response: web.StreamResponse) -> None:
    # All users share these URLs, so a cache could give one runner the answer for another.
    if is_runner_path(request.path):
        response.headers[hdrs.CACHE_CONTROL] = "no-store"
