"""A toy checker, which warns of any draft that calls itself risky."""

from agents.base import Checker
from agents.records import Card, Note


class Inspection(Note, frozen=True):
    kind = "inspection"

    @property
    def finding(self):
        return "risky" if self.warnings else "fine"

    def card(self):
        return Card(self.finding, labels=(self.finding,))


def inspector(name, kind):
    def run(drafts, ctx):
        return [
            Inspection(about=one.ref, warnings=("Risky.",) * ("Risky" in one.record.text)) for one in drafts
        ]

    fields = {
        "name": name,
        "group": "toys",
        "title": name.title(),
        "produces": (Inspection,),
        "checks": (kind,),
    }
    return type(name, (Checker,), fields | {"run": staticmethod(run)})()
