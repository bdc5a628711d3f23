"""Makes, finds, counts the calls of, and revokes tokens. Only a token's hash is stored."""

import hashlib
import math
import secrets
import string
import time
from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY
from agents.text.credentials import OWN_LENGTH, OWN_PREFIX, masked
from bot.engine.run import Refused
from bot.service import Service
from bot.store.database import Database
from bot.store.tables import TokenRow

LIFETIME = 90 * DAY
MOST_EACH = 10
MAX_NAME = 40
CALLS_A_MINUTE = 60

UNKNOWN = "That token is unknown, or has been revoked."


class BadToken(Refused):
    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Type /countersign token in Slack for a new one.")


def make(service: Service, name: str) -> tuple[TokenRow, str]:
    """Return a new token of the viewer's, and its secret, which can't be had again."""
    if len(name := " ".join(masked(name).split())) > MAX_NAME:
        raise Refused(f"Give it a name of at most {MAX_NAME} characters.")
    letters = string.ascii_letters + string.digits
    secret = OWN_PREFIX + "".join(secrets.choice(letters) for _ in range(OWN_LENGTH))
    token = TokenRow(hash=_hash(secret), user=service.user, name=name, expires=time.time() + LIFETIME)
    with service.engine.database.write() as session:
        if len(_valid(session, service.user)) >= MOST_EACH:
            raise Refused(f"You have {MOST_EACH} tokens already. Revoke one in /countersign token list.")
        session.execute(delete(TokenRow).filter_by(user=service.user).where(TokenRow.expires <= time.time()))
        session.add(token)
    return token, secret


def own(service: Service) -> Sequence[TokenRow]:
    """Return the viewer's tokens that have not expired, oldest first."""
    with service.engine.database.read() as session:
        return _valid(session, service.user)


def revoke(service: Service, number: int | None) -> int:
    """Revoke one of the viewer's own tokens, or with None all of them, and return how many that was."""
    with service.engine.database.write() as session:
        chosen = [token for token in _valid(session, service.user) if number in (None, token.id)]
        for token in chosen:
            session.delete(token)
    return len(chosen)


def find(database: Database, secret: str) -> TokenRow:
    """Return the token with this secret. Raises BadToken unless it is valid."""
    with database.read() as session:
        token = session.scalar(select(TokenRow).filter_by(hash=_hash(secret)))
    if token is None:
        raise BadToken(UNKNOWN)
    if token.expires <= time.time():
        raise BadToken("That token has expired.")
    return token


def count_call(database: Database, found: TokenRow) -> None:
    """Count a call among all workers, or raise Refused if the token has had its share of this minute."""
    _require_room(found)  # An agent that keeps on calling then never takes the write lock.
    with database.write() as session:
        if (token := session.get(TokenRow, found.id)) is None:
            raise BadToken(UNKNOWN)
        _require_room(token)
        if _seconds_left(token) <= 0:
            token.counted_since, token.calls = time.time(), 0
        token.calls += 1


def _valid(session: Session, user: str) -> Sequence[TokenRow]:
    unexpired = select(TokenRow).filter_by(user=user).where(TokenRow.expires > time.time())
    return session.scalars(unexpired.order_by(TokenRow.id)).all()


def _require_room(token: TokenRow) -> None:
    if token.calls >= CALLS_A_MINUTE and (wait := _seconds_left(token)) > 0:
        raise Refused(f"A token may make {CALLS_A_MINUTE} calls a minute. Try again in {wait} s.")


def _seconds_left(token: TokenRow) -> int:
    return math.ceil((token.counted_since or 0) + 60 - time.time())


def _hash(secret: str) -> str:
    """A quick hash is enough, since a token is too long to guess."""
    return hashlib.sha256(secret.encode()).hexdigest()
