"""Seats a client in its conversation."""

from visto.conversations import identity, playground, seats
from visto.conversations.seats import Seat
from visto.errors import Problem
from visto.i18n import negotiate
from visto.notify import wishes
from visto.protocol import Channel, Hello, Json
from visto.web.services import Services
from visto.web.socket.feed import Feed


async def welcome(services: Services, name: str, address: str, hello: Hello) -> tuple[dict[str, Json], Feed]:
    agent, store = services.config.agents[name], services.store
    visitor = identity.verify(agent, hello.identity, store.clock()) if hello.identity else None
    language = negotiate(hello.languages or (), agent.languages)
    seat = Seat(name, _channel(services, name, hello), language, visitor, address=address)
    if visitor:
        seat.expires_at = identity.expiry_of(visitor)
        conversation = await store.write(seats.take, store.signer, seat, hello.token)
    else:
        conversation = await store.read(seats.take, store.signer, seat, hello.token) if hello.token else None
    seq = conversation.seq if conversation else 0
    # A client that was given another conversation than its token named has seen nothing of it.
    is_elsewhere = bool(hello.token) and not (hello.token or "").startswith(f"{seat.conversation}.")
    after = 0 if is_elsewhere or (hello.after or 0) > seq else hello.after or 0
    frame = {
        "type": "welcome",
        "token": seat.token(store.signer),
        "conversation": seat.conversation,
        "language": seat.language,
        "seq": seq,
        **({"mail": True} if wishes.is_offered(services.config, seat) else {}),
    }
    return frame, Feed(seat, max(after, seq - (hello.last or seq)))


def _channel(services: Services, agent: str, hello: Hello) -> Channel:
    if hello.playground:
        if not playground.is_valid(services.store.signer, agent, hello.playground, services.store.clock()):
            raise Problem("The playground’s ticket has expired. Reload the page.", code="bad_identity")
        return Channel.PLAYGROUND
    return Channel.TEMPORARY if hello.temporary else Channel.CHAT
