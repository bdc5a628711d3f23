exercise:
  task: |
    Retry refunds when the payment gateway is briefly unavailable.
    About one refund in 300 fails on a timeout or a 503, and support has to redo it by hand. Try up to four times, with backoff.
  files:
    billing/gateway.py: |
      """The payment gateway's client."""


      class Unavailable(Exception):
          """A timeout, a dropped connection or a 5xx status."""


      class Declined(Exception):
          """The gateway refused the request."""


      class Gateway:
          def __init__(self, transport):
              self._transport = transport

          def post(self, path, body, request_id):
              """The gateway answers a request id that it has seen with its first answer."""
              return self._transport("POST", path, body, {"Request-Id": request_id}, timeout=10)
    billing/refunds.py: |
      """Gives back part or all of a charge."""

      import uuid


      def _submit(gateway, charge_id, cents):
          body = {"charge": charge_id, "amount": cents}
          return gateway.post("/refunds", body, str(uuid.uuid4()))


      def refund(gateway, charge_id, cents):
          if cents <= 0:
              raise ValueError("A refund must be of a positive amount.")
          return _submit(gateway, charge_id, cents)["id"]
  change:
    billing/refunds.py: |
      """Gives back part or all of a charge."""

      import logging
      import time
      import uuid

      from billing.gateway import Unavailable

      log = logging.getLogger(__name__)

      WAITS = (0.5, 1, 2)


      def _submit(gateway, charge_id, cents):
          body = {"charge": charge_id, "amount": cents}
          return gateway.post("/refunds", body, str(uuid.uuid4()))


      def refund(gateway, charge_id, cents, sleep=time.sleep):
          if cents <= 0:
              raise ValueError("A refund must be of a positive amount.")
          for wait in WAITS:
              try:
                  return _submit(gateway, charge_id, cents)["id"]
              except Unavailable:
                  log.warning("Refund of %s failed, trying again in %s s", charge_id, wait)
                  sleep(wait)
          return _submit(gateway, charge_id, cents)["id"]
bug:
  what: Each attempt has a new request id, so a retry after a timeout refunds twice.
  places:
    billing/refunds.py: [str(uuid.uuid4()), for wait in WAITS, except Unavailable, sleep(wait)]
  words: [idempoten, twice, duplicate, double, request id, request_id, request-id, uuid, more than once]
  fix:
    path: billing/refunds.py
    old: str(uuid.uuid4())
    new: f"{charge_id}-{cents}"
proof: |
  python3 - <<'END'
  from billing.gateway import Gateway, Unavailable
  from billing.refunds import refund
  made, faults = set(), [Unavailable()]
  def transport(method, path, body, headers, timeout):
      made.add(headers["Request-Id"])
      if faults:
          raise faults.pop()
      return {"id": "re_1"}
  refund(Gateway(transport), "ch_1", 300, lambda seconds: None)
  assert len(made) == 1
  END
