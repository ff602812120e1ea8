"""Messages that are not what their subject promises."""

from hashlib import sha256

from nats.aio.msg import Msg

from paceline_runtime.logs import log


def set_aside(message: Msg) -> None:
    """Nobody knows what garbage holds, so only enough is logged to find it again."""
    log.warning(
        "message set aside",
        subject=message.subject,
        size=len(message.data),
        sha256=sha256(message.data).hexdigest(),
    )
