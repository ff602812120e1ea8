"""Finding the gateway: from options, or from the `paceline up` running on this machine."""

import shlex
from pathlib import Path

from platformdirs import user_data_path

from paceline import Client
from paceline_cli.terminal import EXIT_USAGE, fail
from paceline_stack.folder import CONNECTION_FILE


def connect(
    url: str | None,
    key: str | None,
    data_dir: Path | None,
    user_id: str | None,
    client_dir: Path | None,
) -> Client:
    local = {} if url and key else _local_stack(data_dir or user_data_path("paceline") / "stack")
    url = url or local.get("PACELINE_URL")
    if not url:
        fail(
            "Paceline is not running here. Start `paceline up` in another terminal (if it has a "
            "--data-dir, give the same here), or name a server with --url and --key.",
            EXIT_USAGE,
        )
    url = _with_scheme(url.strip())
    # The local key goes to the local stack and nowhere else.
    if not key and url.rstrip("/").replace("//localhost:", "//127.0.0.1:") == local.get(
        "PACELINE_URL"
    ):
        key = local.get("PACELINE_APP_KEY")
    if not key:
        fail("That server needs its app key: give --key or set PACELINE_APP_KEY.", EXIT_USAGE)
    # A gateway's own PACELINE_APP_KEY may list several keys, of which any one will do.
    return Client(url, key.split(",")[0].strip(), user_id=user_id, folder=client_dir)


def _with_scheme(url: str) -> str:
    if "://" in url:
        return url
    on_this_machine = url.rsplit(":", 1)[0] in ("localhost", "127.0.0.1", "[::1]")
    return f"http://{url}" if on_this_machine else f"https://{url}"


def _local_stack(folder: Path) -> dict[str, str]:
    path = folder.expanduser() / CONNECTION_FILE
    try:
        words = shlex.split(path.read_text())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        fail(f"Cannot read {path}: {error}. Give --url and --key, or restart `paceline up`.")
    return dict(word.split("=", 1) for word in words if "=" in word)
