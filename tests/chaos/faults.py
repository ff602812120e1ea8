"""What is done to the stack. Each fault leaves it whole again, and says what it did and when."""

import re
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from random import Random
from urllib.parse import urlsplit

import psutil

from paceline_stack import SERVICES, Stack
from paceline_stack.process import until_ready
from tests.chaos.judge import Strike

GENERATOR = "block-generator"
STOP_SECONDS = 45


def deck(lease: float) -> list[Callable[[Stack, Random], Strike]]:
    """One round. A generator's death is the one that costs money, so it comes twice."""
    return [
        *(partial(_kill, name) for name in (*SERVICES, GENERATOR)),
        _deploy,
        partial(_freeze, lease),
        partial(_restart_nats, wiped=False),
        partial(_restart_nats, wiped=True),
        partial(_restart_postgres, lease),
    ]


def _victim(name, stack, chance):
    """Any replica, but a generator that holds no block only if none does."""
    return max(chance.sample(stack.replicas(name), 2), key=_holds_a_block)


def _holds_a_block(replica):
    with closing(HTTPConnection(urlsplit(replica.metrics_url).netloc)) as connection:
        connection.request("GET", "/metrics")
        return bool(re.search(rb"\npaceline_blocks_held [1-9]", connection.getresponse().read()))


def _ports_of(replica):
    """It is frozen first, so that they are those at the very moment of the fault."""
    replica.freeze()
    return frozenset(each.laddr.port for each in psutil.Process(replica.pid).net_connections())


def _kill(name, stack, chance):
    replica = _victim(name, stack, chance)
    strike = Strike(f"SIGKILL {name}", time.time(), may_cut_chats=name == "coach-stream")
    if name == GENERATOR:
        strike.victim_ports = _ports_of(replica)
    replica.kill()
    strike.ended = time.time()
    replica.launch()
    return strike


def _deploy(stack, _chance):
    strike = Strike("SIGTERM, rolling", time.time())
    for half in zip(*map(stack.replicas, SERVICES), strict=True):
        for replica in half:
            replica.terminate()
        for replica in half:
            assert replica.wait(STOP_SECONDS) == 0, replica.obituary()
            replica.launch()
        until_ready(half)
    strike.ended = time.time()
    return strike


def _freeze(lease, stack, chance):
    replica = _victim(GENERATOR, stack, chance)
    strike = Strike("generator frozen", time.time(), unaware_for=lease / 3)
    strike.victim_ports = _ports_of(replica)
    time.sleep(lease * chance.uniform(1.3, 2))
    replica.resume()
    strike.ended = time.time()
    return strike


def _restart_nats(stack, chance, *, wiped):
    strike = Strike("NATS wiped" if wiped else "NATS restarted", time.time(), may_cut_chats=True)
    chance.choice((stack.nats.stop, stack.nats.kill))()
    if wiped:
        stack.nats.wipe()
    time.sleep(chance.uniform(0, 2))
    stack.nats.start()
    strike.ended = time.time()
    return strike


def _restart_postgres(lease, stack, chance):
    strike = Strike("Postgres restarted", time.time())
    chance.choice((stack.postgres.stop, stack.postgres.kill))()
    time.sleep(lease * chance.uniform(0.2, 1.5))
    stack.postgres.start()
    strike.ended = time.time()
    return strike
