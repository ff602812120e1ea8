"""Routes that let a second device act as the same user, where there is no sign-in.

A link's code is the key with which the app key and the user id are encrypted. The planner stores
only the encrypted text and the code's hash, so the database alone reveals neither.
"""

import segno
from aiohttp import hdrs, web
from cryptography.fernet import Fernet

from paceline_contracts import pairing
from paceline_contracts.errors import api_error
from paceline_contracts.pairing import PairedIdentity, PairingCode, PairingLink
from paceline_gateway.auth import PRINCIPAL, Auth
from paceline_gateway.openapi import spec
from paceline_gateway.openapi.spec import Body
from paceline_gateway.public_url import public_url
from paceline_gateway.routing import GATEWAY, RouteTable
from paceline_gateway.runner_access import hash_of_link, limit_link, runner_of
from paceline_gateway.validation import json_response, read_body, read_header

_HAS_SIGN_IN = "This server has sign-in, so sign in on the other device instead."

routes = RouteTable("Pairing")


@routes.add(
    "POST /api/pairings",
    "Make a link that pairs another device with this user",
    description="It works once, within 10 minutes. It needs `X-User-ID`.",
    auth=Auth.APP_KEY,
    status=201,
    response=spec.json("The new link. The one before it stops working.", PairingLink),
    errors={
        400: spec.error("`X-User-ID` is missing or is not ASCII."),
        409: spec.error(_HAS_SIGN_IN),
        429: spec.RATE_LIMITED,
        503: spec.UNAVAILABLE,
    },
)
async def create_pairing_link(request: web.Request) -> web.Response:
    caller = runner_of(request)
    if caller.verified:
        raise api_error(409, _HAS_SIGN_IN)
    user_id = request[PRINCIPAL].user_id
    if not user_id.isascii():
        raise api_error(400, "X-User-ID: must be ASCII, so that a browser can send it")
    identity = PairedIdentity(
        app_key=read_header(request, "X-App-Key").decode(), user_id=user_id.decode()
    )
    key = Fernet.generate_key()
    # Chat apps leave a final = out of a link.
    code = key.decode().rstrip("=")
    url = f"{public_url(request)}/app#pair={code}"
    encrypted = Fernet(key).encrypt(identity.model_dump_json().encode()).decode()
    save = pairing.SavePairing(caller=caller, code_hash=hash_of_link(code), encrypted=encrypted)
    stored = await request.app[GATEWAY].bus.request(pairing.SAVE_PAIRING, save)
    # Choosing the best of the eight masks takes most of the time, and any of them can be read.
    rows = ["".join(map(str, row)) for row in segno.make_qr(url, mask=2).matrix]
    link = PairingLink(url=url, code=code, expires_at=stored.expires_at, qr_code=rows)
    return _not_cached(json_response(link, status=201))


@routes.add(
    "POST /pair",
    "Use a pairing link",
    auth=Auth.NONE,
    body=Body(PairingCode, {"code": "Zk3v0Qm8c1xWq7bJ2nT5yR9uE4aL6sD0gH1pV8oK3iM"}),
    response=spec.json("What this device must send from now on.", PairedIdentity),
    errors={
        404: spec.error("The link is wrong, used, replaced or expired."),
        429: spec.RATE_LIMITED,
        503: spec.UNAVAILABLE,
    },
)
async def use_pairing_link(request: web.Request) -> web.Response:
    code = (await read_body(request, PairingCode)).code.strip()
    take = pairing.TakePairing(code_hash=hash_of_link(code))
    with limit_link(request, take.code_hash):
        stored = await request.app[GATEWAY].bus.request(pairing.TAKE_PAIRING, take)
    identity = PairedIdentity.model_validate_json(Fernet(f"{code}=").decrypt(stored.encrypted))
    return _not_cached(json_response(identity))


def _not_cached(response: web.Response) -> web.Response:
    response.headers[hdrs.CACHE_CONTROL] = "no-store"
    return response
