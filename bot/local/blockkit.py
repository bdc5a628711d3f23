"""The part of Block Kit that the workspace knows, with Slack's limits. Anything else is refused.

A default here only marks a field as optional: an explicit null is refused, as it is by Slack.
"""

import datetime as dt
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

OMITTED: Any = None
BY_TYPE = Field(discriminator="type")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def _require_unique(name: str, values: Iterable[str | None]) -> None:
    for value, count in Counter(filter(None, values)).items():
        _require(count == 1, f'{name} "{value}" already exists')


def _at_most(limit: int) -> AfterValidator:
    def check(text: "Plain | Mrkdwn") -> "Plain | Mrkdwn":
        _require(len(text.text) <= limit, f"must be less than {limit + 1} characters")
        return text

    return AfterValidator(check)


def known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, OSError, ValueError):
        raise ValueError(f"{name} is not an IANA time zone, such as Europe/Lisbon") from None


Words = Annotated[str, Field(min_length=1)]
Identifier = Annotated[str, Field(min_length=1, max_length=255)]
UserId = Annotated[str, Field(pattern=r"^[UW][A-Z0-9]{2,}$")]
Url = Annotated[str, Field(min_length=1, max_length=3000)]
Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$"), AfterValidator(dt.date.fromisoformat)]
Time = Annotated[str, Field(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]


class Plain(Strict):
    type: Literal["plain_text"]
    text: Words
    emoji: bool = OMITTED


class Mrkdwn(Strict):
    type: Literal["mrkdwn"]
    text: Words
    verbatim: bool = OMITTED


Text = Annotated[Plain | Mrkdwn, BY_TYPE]


class Confirm(Strict):
    title: Annotated[Plain, _at_most(100)]
    text: Annotated[Text, _at_most(300)]
    confirm: Annotated[Plain, _at_most(30)]
    deny: Annotated[Plain, _at_most(30)]
    style: Literal["primary", "danger"] = OMITTED


class Option(Strict):
    text: Annotated[Text, _at_most(75)]
    value: Annotated[Words, Field(max_length=150)]
    description: Annotated[Text, _at_most(75)] = OMITTED


def _require_among(initial: list[Option] | None, options: list[Option]) -> None:
    _require(all(option in options for option in initial or ()), "initial_options must be among the options")


class Element(Strict):
    action_id: Identifier = OMITTED


class Button(Element):
    type: Literal["button"]
    text: Annotated[Plain, _at_most(75)]
    value: Annotated[Words, Field(max_length=2000)] = OMITTED
    url: Url = OMITTED
    style: Literal["primary", "danger"] = OMITTED
    confirm: Confirm = OMITTED
    accessibility_label: Annotated[Words, Field(max_length=75)] = OMITTED


class OverflowOption(Strict):
    text: Annotated[Plain, _at_most(75)]
    value: Annotated[Words, Field(max_length=150)]
    description: Annotated[Plain, _at_most(75)] = OMITTED
    url: Url = OMITTED


class Overflow(Element):
    type: Literal["overflow"]
    options: Annotated[list[OverflowOption], Field(min_length=1, max_length=5)]
    confirm: Confirm = OMITTED


class Picker(Element):
    placeholder: Annotated[Plain, _at_most(150)] = OMITTED
    confirm: Confirm = OMITTED


class Menu(Picker):
    options: Annotated[list[Option], Field(min_length=1, max_length=100)]

    @model_validator(mode="after")
    def _plain(self) -> Self:
        _require(all(isinstance(option.text, Plain) for option in self.options), "options must be plain_text")
        return self


class StaticSelect(Menu):
    type: Literal["static_select"]
    initial_option: Option = OMITTED

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require(self.initial_option in (None, *self.options), "initial_option must be one of the options")
        return self


class MultiStaticSelect(Menu):
    type: Literal["multi_static_select"]
    initial_options: Annotated[list[Option], Field(min_length=1)] = OMITTED
    max_selected_items: Annotated[int, Field(ge=1)] = OMITTED

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require_among(self.initial_options, self.options)
        return self


class UsersSelect(Picker):
    type: Literal["users_select"]
    initial_user: UserId = OMITTED


class Datepicker(Picker):
    type: Literal["datepicker"]
    initial_date: Day = OMITTED


class Timepicker(Picker):
    type: Literal["timepicker"]
    initial_time: Time = OMITTED
    timezone: Annotated[str, AfterValidator(known_zone)] = OMITTED


class Checkboxes(Element):
    type: Literal["checkboxes"]
    options: Annotated[list[Option], Field(min_length=1, max_length=10)]
    initial_options: Annotated[list[Option], Field(min_length=1)] = OMITTED
    confirm: Confirm = OMITTED

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require_among(self.initial_options, self.options)
        return self


class TextInput(Element):
    type: Literal["plain_text_input"]
    placeholder: Annotated[Plain, _at_most(150)] = OMITTED
    initial_value: Annotated[str, Field(max_length=3000)] = OMITTED
    multiline: bool = OMITTED
    min_length: Annotated[int, Field(ge=0, le=3000)] = OMITTED
    max_length: Annotated[int, Field(ge=1, le=3000)] = OMITTED


Choice = StaticSelect | UsersSelect | Datepicker | Timepicker | Checkboxes | MultiStaticSelect
Control = Annotated[Button | Overflow | Choice, BY_TYPE]


class Run(Strict):
    style: dict[Literal["bold", "italic", "strike", "code"], bool] = OMITTED


class TextRun(Run):
    type: Literal["text"]
    text: Words


class LinkRun(Run):
    type: Literal["link"]
    url: Url
    text: Words = OMITTED


class UserRun(Run):
    type: Literal["user"]
    user_id: UserId


class ChannelRun(Run):
    type: Literal["channel"]
    channel_id: Words


class BroadcastRun(Run):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


Runs = Annotated[
    list[Annotated[TextRun | LinkRun | UserRun | ChannelRun | BroadcastRun, BY_TYPE]], Field(min_length=1)
]


class Paragraph(Strict):
    type: Literal["rich_text_section"]
    elements: Runs


class Inset(Strict):
    type: Literal["rich_text_quote", "rich_text_preformatted"]
    elements: Runs


class Bullets(Strict):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    indent: Annotated[int, Field(ge=0, le=8)] = OMITTED
    elements: Annotated[list[Paragraph], Field(min_length=1)]


class Block(Strict):
    block_id: Identifier = OMITTED


class Header(Block):
    type: Literal["header"]
    text: Annotated[Plain, _at_most(150)]


class Section(Block):
    type: Literal["section"]
    text: Annotated[Text, _at_most(3000)] = OMITTED
    fields: Annotated[list[Annotated[Text, _at_most(2000)]], Field(min_length=1, max_length=10)] = OMITTED
    accessory: Control = OMITTED

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        _require(self.text or self.fields, "must define either text or fields")
        return self


class Context(Block):
    type: Literal["context"]
    elements: Annotated[list[Annotated[Text, _at_most(3000)]], Field(min_length=1, max_length=10)]


class Divider(Block):
    type: Literal["divider"]


class Actions(Block):
    type: Literal["actions"]
    elements: Annotated[list[Control], Field(min_length=1, max_length=25)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        _require_unique("action_id", (element.action_id for element in self.elements))
        return self


class Input(Block):
    type: Literal["input"]
    label: Annotated[Plain, _at_most(2000)]
    element: Annotated[TextInput | Choice, BY_TYPE]
    hint: Annotated[Plain, _at_most(2000)] = OMITTED
    optional: bool = OMITTED


class RichText(Block):
    type: Literal["rich_text"]
    elements: Annotated[list[Annotated[Paragraph | Inset | Bullets, BY_TYPE]], Field(min_length=1)]


def _distinct(blocks: list[Block]) -> list[Block]:
    _require_unique("block_id", (block.block_id for block in blocks))
    return blocks


Blocks = Annotated[
    list[Annotated[Header | Section | Context | Divider | Actions | Input | RichText, BY_TYPE]],
    AfterValidator(_distinct),
]


class Message(Strict):
    blocks: Annotated[Blocks, Field(max_length=50)]


class View(Strict):
    blocks: Annotated[Blocks, Field(max_length=100)]
    callback_id: Annotated[str, Field(max_length=255)] = OMITTED
    private_metadata: Annotated[str, Field(max_length=3000)] = OMITTED


class Home(View):
    type: Literal["home"]


class Modal(View):
    type: Literal["modal"]
    title: Annotated[Plain, _at_most(24)]
    submit: Annotated[Plain, _at_most(24)] = OMITTED
    close: Annotated[Plain, _at_most(24)] = OMITTED

    @model_validator(mode="after")
    def _can_be_submitted(self) -> Self:
        has_inputs = any(isinstance(block, Input) for block in self.blocks)
        _require(self.submit or not has_inputs, "must define submit to use an input block")
        return self
