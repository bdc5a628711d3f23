exercise:
  task: |
    Hold notifications during a person's quiet hours.
    Between 22:00 and 07:00 in their own time zone, a notification that is not urgent is queued for 07:00 in place of being sent at once.
  files:
    notify/clock.py: |
      """Times in this service are naive, and in UTC."""

      from datetime import datetime, timezone


      def now():
          return datetime.now(timezone.utc).replace(tzinfo=None)
    notify/outbox.py: |
      """Notifications that wait to be sent."""

      from notify import clock


      class Outbox:
          def __init__(self):
              self.waiting = []

          def add(self, user, text, send_at):
              self.waiting.append((send_at, user.id, text))

          def take_due(self):
              moment = clock.now()
              due = [entry for entry in self.waiting if entry[0] <= moment]
              self.waiting = [entry for entry in self.waiting if entry[0] > moment]
              return due
    notify/sending.py: |
      """Decides when a notification goes out."""

      from notify import clock


      def notify(outbox, user, text):
          outbox.add(user, text, clock.now())
  change:
    notify/sending.py: |
      """Decides when a notification goes out."""

      from datetime import datetime, time, timedelta, timezone
      from zoneinfo import ZoneInfo

      from notify import clock

      QUIET_FROM = time(22)
      QUIET_UNTIL = time(7)


      def earliest(moment, zone_name):
          zone = ZoneInfo(zone_name)
          local = moment.replace(tzinfo=timezone.utc).astimezone(zone)
          if QUIET_UNTIL <= local.time() < QUIET_FROM:
              return moment
          day = local.date()
          if local.time() >= QUIET_FROM:
              day += timedelta(days=1)
          morning = datetime.combine(day, QUIET_UNTIL, zone)
          return morning.replace(tzinfo=None)


      def notify(outbox, user, text, urgent=False):
          moment = clock.now()
          outbox.add(user, text, moment if urgent else earliest(moment, user.zone))
bug:
  what: The morning is returned as local wall time, and the outbox reads it as UTC.
  places:
    notify/sending.py: [return morning.replace, morning = datetime.combine]
  words: [utc, time zone, timezone, offset, local time, wall]
  fix:
    path: notify/sending.py
    old: morning.replace
    new: morning.astimezone(timezone.utc).replace
proof: |
  python3 - <<'END'
  from datetime import datetime
  from notify.sending import earliest
  assert earliest(datetime(2025, 1, 10, 4), "America/New_York") == datetime(2025, 1, 10, 12)
  END
