"""Everything that the client raises. Each message is fit to show to a person."""

from collections.abc import Mapping
from pathlib import Path
from uuid import UUID


class PacelineError(Exception):
    """The base of every error below."""


class InvalidSetting(PacelineError):
    """The URL, key or user id given to the client cannot be sent."""


class StorageError(PacelineError):
    """The client's folder cannot be read or written."""


class Unreachable(PacelineError):
    """No answer came. The request may or may not have arrived."""


class UntrustedServer(PacelineError):
    """The TLS handshake failed, which asking again does not mend."""


class UnexpectedAnswer(PacelineError):
    """Something answered, but not in Paceline's format."""


class ApiError(PacelineError):
    """The server answered with an error status."""

    def __init__(
        self,
        message: str,
        *,
        status: int,
        retry_after: float | None = None,
        body: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.body = body or {}


class InvalidRequest(ApiError):
    """400, 413 or 422: the message names the field."""


class Unauthorized(ApiError):
    """401: the app key or the admin key is wrong."""


class Blocked(ApiError):
    """403: this user or address is blocked."""


class NotFound(ApiError):
    """404: the job is unknown, expired, deleted or another user's."""


class KeyReused(ApiError):
    """409: the key of this question to the coach was used for another."""


class AnswerExpired(ApiError):
    """410 from the coach: the answer of this key can no longer be replayed."""


class JobDeleted(ApiError):
    """410: the job of this id was deleted, and the id cannot be used again."""


class QuotaExceeded(ApiError):
    """429: `retry_after` says when the quota opens again."""


class ServerError(ApiError):
    """5xx: worth asking again."""


class AnswerFailed(PacelineError):
    """A streamed answer is empty, cut or garbled, or ended in an error. Its text is not whole."""


class AnswerInterrupted(PacelineError):
    """The coach stayed out of reach. For ten minutes, the same key still gets the answer."""


class UnfitPlan(PacelineError):
    """The plan cannot be adapted, or not by this request."""


class PlanFailed(PacelineError):
    """The server gave up on the plan. Asking again within an hour pays only for what is missing."""


class InvalidPlan(PacelineError):
    """The plan's weeks are misnumbered. A copy is kept at `path`."""

    def __init__(self, message: str, *, path: Path) -> None:
        super().__init__(message)
        self.path = path


class StoppedWaiting(PacelineError):
    """The time to wait is over. The job stays saved, and the next call picks it up."""

    def __init__(self, message: str, *, job_id: UUID) -> None:
        super().__init__(message)
        self.job_id = job_id
