"""Writes our part of an issue's description, in wiki markup or Markdown. The rest is people's."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from agents.records import short_hash
from agents.records.ticket import MAX_TITLE, CodeFile, Ticket
from agents.records.ticket_fields import ASSIGNEE, DUE, LABELS, PARENT
from agents.records.transcript import Evidence, credited
from agents.text import clock
from agents.text.markdown import literal
from bot.integrations.masking import Spliced, masked_markup, masked_plain
from bot.integrations.tracker import Comment
from bot.text import printable

BEGIN, END = "Countersign rewrites the text from here to its closing line", "End of the text by Countersign"

_WIKI_MARKUP = re.compile(
    r"[{}\[\]|!*+^~#]|\?(?=\?)|(?<![^\W_])[-_]|[-_](?![^\W_])"
    r"|(?<=[A-Z0-9])-(?=\d)"  # An issue's key.
    r"|\((?=(?:[ynix/?]|on|off|flag|flagoff)\))|[:;](?=-?[()PD])"  # Emoticons.
)
# No backslash escapes these, so a zero-width space breaks them up.
_WIKI_UNESCAPABLE = re.compile(r"(?i)\\|&(?=#?\w+;)|:(?=//)|\b(?:mailto|file)(?=:)|^(?:h[1-6]|bq)(?=\.)")


def wiki_literal(text: str) -> str:
    """Return the text on one line, with no live markup, macro, mention, link or image."""
    text = _WIKI_UNESCAPABLE.sub("\\g<0>\u200b", " ".join(printable(text).split()))
    return _WIKI_MARKUP.sub(r"\\\g<0>", text)


@dataclass(frozen=True)
class Markup:
    """The syntax of a tracker's descriptions."""

    literal: Callable[[str], str]
    aside: str
    bold: str
    bullet: str
    quote: str
    link: str

    def part(self, ticket: Ticket) -> str:
        about = ", ".join(filter(None, (ticket.nature, ticket.level)))
        lead, quotes = map(self.bold.format, ticket.headings)
        # Each line begins with something of ours, so that no text can pass for the closing line.
        paragraphs = [
            self.aside.format(f"{BEGIN}."),
            f"{lead} ({about}): {self.literal(ticket.statement)}",
            *(f"{self.bold.format(label)}: {self.literal(text)}" for label, text in ticket.details),
        ]
        if ticket.criteria:
            paragraphs.append(self.bold.format("Acceptance criteria"))
            paragraphs.append("\n".join(self.bullet + self.literal(one) for one in ticket.criteria))
        if ticket.files:
            paragraphs += [self.bold.format("Files"), "\n".join(map(self._file, ticket.files))]
        if ticket.evidence:
            paragraphs += [quotes, *map(self._quoted, ticket.evidence)]
        paragraphs += (self._linked(text, url) for text, url in ticket.links)
        sent = (*values(ticket).items(), *((LABELS, name.casefold()) for name in ticket.labels))
        stamp = "-".join(_stamp(field, value) for field, value in sent)
        return "\n\n".join([*paragraphs, self.aside.format(f"{END} ({stamp}).")])

    def comment(self, comment: Comment, marker: str) -> str:
        """Return a comment's text, which ends with `signature`."""
        paragraphs = [
            f"{self.bold.format(self.literal(comment.heading))}: {self.literal(comment.statement)}",
            *map(self._quoted, comment.evidence),
            *([self._linked("The thread in Slack", comment.thread)] if comment.thread else []),
        ]
        return "\n\n".join([*paragraphs, self.signature(marker)])

    def signature(self, marker: str) -> str:
        return self.aside.format(f"Posted by Countersign ({marker}).")

    def rewritten(self, description: str, ticket: Ticket) -> Spliced:
        """Return the description with our part replaced.

        If either line around that part is gone, all the text is taken for people's, and ours follows it.
        """
        begin, end = self._line(rf"{BEGIN}\."), self._line(rf"{END} \(.*\)\.")
        part = masked_markup(self.part(ticket))
        if ours := re.search(rf"(?m){begin}(?:(?!{begin})[\s\S])*?{end}", description):
            return Spliced(description[: ours.start()] + part + description[ours.end() :])
        return Spliced("\n\n".join(filter(None, (description.rstrip(), part))))

    def changed(self, description: str, ticket: Ticket) -> dict[str, str | None]:
        """Return the fields whose values differ from those last sent.

        The closing line holds short hashes of those. One request writes both, so the line is right even after
        a lost answer.
        """
        sent = self._stamps(description)
        return {
            field: new for field, new in values(ticket).items() if sent and _stamp(field, new) not in sent
        }

    def was_sent(self, description: str, field: str, value: str) -> bool:
        """Return whether a value that the issue now has is ours, and not one that people set."""
        return _stamp(field, value) in self._stamps(description)

    def leaves_parent(self, description: str, ticket: Ticket, present: str | None) -> bool:
        """Return whether the issue is under a parent that we gave it, and the ticket no longer has one."""
        return bool(present and PARENT not in values(ticket) and self.was_sent(description, PARENT, present))

    def relabelled(
        self, description: str, ticket: Ticket, present: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """Return the labels to add and those to remove. What people added or removed stays that way."""
        has, wants = ({name.casefold(): name for name in some} for some in (present, ticket.labels))
        sent = {name for name in has | wants if self.was_sent(description, LABELS, name)}
        return (
            [wants[name] for name in wants if name not in sent and name not in has],
            [has[name] for name in has if name in sent and name not in wants],
        )

    def _stamps(self, description: str) -> list[str]:
        lines = re.findall("(?m)" + self._line(rf"{END} \((.*)\)\."), description)
        return re.findall(r"\w+", lines[-1]) if lines else []

    def _quoted(self, said: Evidence) -> str:
        when = f"line {said.line}" if said.start is None else clock(said.start)
        return self.quote + self.literal(f"“{said.quote}” — {credited(said)}, {when}")

    def _file(self, file: CodeFile) -> str:
        label = self.literal(file.label)
        return self.bullet + (self._linked(label, file.url) if file.url else label)

    def _linked(self, text: str, url: str) -> str:
        return self.link.format(text=text, url=quote(url, ":/?&=%#"))

    def _line(self, pattern: str) -> str:
        before, after = map(re.escape, self.aside.split("{}"))
        return f"^{before}{pattern}{after}"


WIKI = Markup(wiki_literal, aside="_{}_", bold="*{}*", bullet="* ", quote="bq. ", link="[{text}|{url}]")
MARKDOWN = Markup(
    literal, aside="<!-- {} -->", bold="**{}**", bullet="- ", quote="> ", link="[{text}]({url})"
)


def values(ticket: Ticket) -> dict[str, str | None]:
    """Return a ticket's values by field id, with None for an assignee or a date that it lacks.

    Its labels are left out, and so is a parent that it lacks, so that those which people gave the issue stay.
    """
    choices = (
        one
        for one in (ticket.type, *ticket.fields)
        if one and one.id != LABELS and (one.value or one.id != PARENT)
    )
    unset: Mapping[str, str | None] = {ASSIGNEE: None, DUE: None}
    return {**unset, **{choice.id: choice.value for choice in choices}}


def peoples_part(description: str) -> str:
    """Return a description less our part. If a line around it is gone, all on that side may be ours."""
    lines = description.splitlines()
    if marks := [n for n, line in enumerate(lines) if BEGIN in line or END in line]:
        first, last = marks[0], marks[-1]
        del lines[first if BEGIN in lines[first] else 0 : last + 1 if END in lines[last] else None]
    return "\n".join(lines).strip()


def summary(title: str) -> str:
    """Return a title on one line, cut to fit after masking. Jira counts an emoji as two characters."""
    units = " ".join(printable(masked_plain(title)).split()).encode("utf-16-le")
    return units[: 2 * MAX_TITLE].decode("utf-16-le", "ignore")


def _stamp(field: str, value: str | None) -> str:
    return short_hash([field, value])[:5]
