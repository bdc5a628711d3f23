# FORWARD
# fmt: off
# ruff: noqa: E402, E501, F811, I001, RUF022, RUF100
from agents.base import Alive as Alive  # noqa: E402 FORWARD
from agents.base import require_alive as require_alive  # noqa: E402 FORWARD
__all__ = ['Alive', 'require_alive']  # FORWARD
