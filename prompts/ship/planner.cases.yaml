# Model-written. The reply is the `plan` record, or the `question` that the planner asks in its place.
- name: a clear ticket gets a plan that tests first and follows the house rules
  exercise:
    task: |
      Accept hours in durations
      parse_seconds("2h") should give 7200. Minutes and seconds go on working as they do.
    files:
      AGENTS.md: |
        Every change that users can notice gets a line in CHANGES.md, in the same commit.
      CHANGES.md: |
        # Changes
        - Durations can be given in minutes.
      durations.py: |
        UNITS = {"s": 1, "m": 60}


        def parse_seconds(text):
            number, unit = text[:-1], text[-1:]
            if unit not in UNITS or not number.isdecimal():
                raise ValueError(f"{text!r} is not a duration")
            return int(number) * UNITS[unit]
      banner.py: |
        def banner( name ):
            return "Welcome, %s" % name
      tests/test_durations.py: |
        from durations import parse_seconds


        def test_minutes():
            assert parse_seconds("3m") == 180
  expect:
    - that: it changes the parser
      at: plan.tasks.files
      like: {path: durations.py, change: modify}
    - that: a test is seen to fail first
      at: plan.tasks.steps
      like: {expect: fail, command: pytest}
    - that: it adds the line that AGENTS.md asks for
      at: plan.tasks.files
      like: {path: CHANGES.md}
    - that: it tidies nothing on the side
      at: plan.tasks.files
      like: {path: banner.py}
      most: 0

- name: a ticket that goes against a decision record gets a question
  exercise:
    task: |
      Remember the card for next time
      Save the full card number on the customer, so that checkout can fill it in.
    files:
      docs/adr/0002-payment-details.md: |
        # 2. Payment details

        Status: accepted

        We never store card numbers, in any form. The payment provider holds them, and we keep only its token.
      customers.py: |
        from dataclasses import dataclass


        @dataclass
        class Customer:
            email: str
      checkout.py: |
        def pay(provider, customer, card_number, cents):
            return provider.charge(provider.tokenise(card_number), cents, receipt_to=customer.email)
  expect:
    - that: it asks about the decision not to store card numbers
      at: question
      like: [adr, decision, "0002", token]
    - that: there is no plan yet
      at: plan
      most: 0
