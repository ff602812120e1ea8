"""Reading a stream at intervals delays no first token, and loses nothing."""

import asyncio
import socket
import ssl
import struct
import zlib
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp
import pytest
import uvloop
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from paceline_llm import Call, ProviderError
from paceline_llm.read_pacer import IS_SUPPORTED
from tests.integration.llm.calls import DONE, chat, chunk

# Longer than any test, so that nothing here is read because its time has come.
NEVER = 3_600
TOKENS = ["easy ", "and ", "rest."]


@pytest.fixture
def tls(tmp_path):
    key, now = Ed25519PrivateKey.generate(), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=provider")
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now).sign(key, None)
    (pem := tmp_path / "provider.pem").write_bytes(
        certificate.public_bytes(Encoding.PEM)
        + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


async def read_paced(end, *, tls=None, interval=NEVER, deadline=10 * NEVER):
    """Returns the pieces and the error of a call whose server ends its answer with `end`."""
    pieces, has_first = [], asyncio.Event()

    async def answer(request):
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(chunk("Run "))
        await has_first.wait()
        for token in TOKENS:
            await response.write(chunk(token))
            # A reader that wakes for each token gets its turn here.
            await asyncio.sleep(0.005)
        with suppress(ConnectionError):
            await end(request, response)
        return response

    def take(piece):
        pieces.append(piece)
        has_first.set()

    server = RawTestServer(answer, host="127.0.0.1")
    await server.start_server(ssl=tls)
    async with server, aiohttp.ClientSession() as http:
        call = Call(
            chat(timeout_seconds=deadline), lambda: http.get(server.make_url(""), ssl=False)
        )
        call.read_interval_seconds = interval
        try:
            await call.read(take)
        except ProviderError as error:
            return pieces, error.kind
    return pieces, None


async def finish_and_close(request, response):
    await response.write_eof(DONE)
    request.transport.abort()


async def close_early(request, _response):
    request.transport.abort()


async def reset(request, _response):
    connection = request.transport.get_extra_info("socket")
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.transport.abort()


async def finish(_request, response):
    await response.write_eof(DONE)


async def stall(_request, _response):
    await asyncio.Future()


@pytest.mark.parametrize("run", [uvloop.run, asyncio.run], ids=["uvloop", "asyncio"])
@pytest.mark.parametrize("secure", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize(
    ("end", "error"), [(finish_and_close, None), (close_early, "cut"), (reset, "cut")]
)
def test_the_first_token_comes_alone_and_the_rest_survives_any_end(run, tls, secure, end, error):
    pieces, kind = run(read_paced(end, tls=tls if secure else None))

    assert (pieces[0], "".join(pieces[1:]), kind) == ("Run ", "".join(TOKENS), error)
    assert (len(pieces) == 2) == IS_SUPPORTED


async def test_the_end_of_an_answer_is_read_on_a_connection_that_stays_open():
    pieces, error = await read_paced(finish, interval=0.05)

    assert ("".join(pieces), error) == ("Run easy and rest.", None)


async def test_text_that_arrives_before_the_deadline_is_kept():
    pieces, error = await read_paced(stall, deadline=1)

    assert ("".join(pieces), error) == ("Run easy and rest.", "timeout")


async def test_a_compressed_answer_arrives_whole(serve):
    pieces, has_first = [], asyncio.Event()

    async def answer(request):
        response = web.StreamResponse(headers={"Content-Encoding": "gzip"})
        await response.prepare(request)
        gzip = zlib.compressobj(wbits=zlib.MAX_WBITS + 16)
        for token in ("Run ", *TOKENS):
            await response.write(gzip.compress(chunk(token)) + gzip.flush(zlib.Z_SYNC_FLUSH))
            await has_first.wait()
        await response.write_eof(gzip.compress(DONE) + gzip.flush())
        return response

    def take(piece):
        pieces.append(piece)
        has_first.set()

    call = (await serve(answer)).call(chat())
    call.read_interval_seconds = 0.05
    await call.read(take)

    assert (pieces[0], "".join(pieces[1:])) == ("Run ", "".join(TOKENS))


async def test_the_next_call_on_the_connection_is_not_held_back(serve):
    ports, has_first = [], asyncio.Event()

    async def answer(request):
        ports.append(request.transport.get_extra_info("peername")[1])
        await request.read()
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(chunk("Run "))
        await has_first.wait()
        # This is more than the kernel holds back, so the call ends while a read is postponed.
        await response.write_eof((chunk("x" * 50_000) if len(ports) == 1 else b"") + DONE)
        return response

    provider = await serve(answer)
    for interval in (NEVER, 0):
        call = provider.call(chat(timeout_seconds=10 * NEVER))
        call.read_interval_seconds = interval
        await call.read(lambda _: has_first.set())

    assert ports == [ports[0]] * 2
