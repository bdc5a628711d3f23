# FORWARD
# fmt: off
# ruff: noqa: E402, E501, F811, I001, RUF022, RUF100
from agents.repositories.installs import approval_of as approval_of  # noqa: E402 FORWARD
__all__ = ['approval_of']  # FORWARD
