"""`visto check --live`: tries the outside services that a configuration names, and changes nothing."""

import asyncio
from collections.abc import Awaitable

import httpx2

from visto.config import Config
from visto.config.connections import OAuth2
from visto.connections import new_http_client
from visto.connections.credentials import token_fault
from visto.errors import Problem
from visto.notify import smtp

_TOKEN_SECONDS = 30


async def try_services(config: Config) -> dict[str, str | None]:
    """By each service's key: what is wrong with it, or None."""
    tries: dict[str, Awaitable[str | None]] = {}
    async with new_http_client() as http:
        for name, agent in config.agents.items():
            if agent.model:
                from visto.agent.model.probe import model_fault  # Its libraries are slow to import.

                tries[f"agents.{name}.model"] = model_fault(agent.model)
        if config.mail:
            tries["mail"] = _mail_fault(config)
        for name, connection in config.connections.items():
            if isinstance(connection.auth, OAuth2):
                tries[f"connections.{name}.auth"] = _token_fault(http, connection.auth)
        return dict(zip(tries, await asyncio.gather(*tries.values()), strict=True))


async def _mail_fault(config: Config) -> str | None:
    try:
        await smtp.sign_in(config)
    except Problem as problem:
        return str(problem)
    return None


async def _token_fault(http: httpx2.AsyncClient, auth: OAuth2) -> str | None:
    try:
        return await asyncio.wait_for(token_fault(http, auth), _TOKEN_SECONDS)
    except TimeoutError:
        return f"the token address did not answer within {_TOKEN_SECONDS} s"
