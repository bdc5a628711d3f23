"""The English phrases that mark a point as settled or unsettled. No phrase names a subject."""

from dataclasses import dataclass
from typing import Literal

from agents.text.dates import MONTH, WEEKDAY
from agents.text.numbers import CARDINALS

Kind = Literal["requirement", "decision", "action", "question"]


@dataclass(frozen=True)
class Rule:
    kind: Kind
    pattern: str
    """A named group says who owns an action: the `speaker`, an `attendee`, or whoever was `asked`."""
    needs_assent: bool = False
    """A request or an offer counts only if someone else then agrees."""
    casual: bool = False
    """Whether people also chat in these words, so that they do not count near small talk."""


WILL = r"(?:'ll| will|(?:'m|'re|'s| am| are| is) going to)"
_JUST = r"(?: (?:also|just|then|now|each|all|both|still|really|definitely|actually|please))*"
_SETS_OUT = rf"{_JUST}(?: (?:try to|make sure to|have to|go (?:back |ahead )?and))?"
# Only people do these. A program, too, can "send" and "update".
_ERRAND = (
    r"(?:look into|follow up|reach out|(?:talk|speak) (?:to|with)|check with|get back to|work together"
    r"|be (?:doing|working on|responsible for|in charge of|looking (?:at|into)))"
)
_WORK = (
    rf"(?:{_ERRAND}|work (?:on|out)|(?:take|have) a look|put eyes on|take care of|find out|set up"
    r"|(?:put|type) up|send|e-?mail|write|draft|prepare|update|review|investigate|research|fix|file|post"
    r"|publish|schedule|book|contact|ping|tag|mark|document|implement|deploy|migrate|benchmark|submit"
    r"|(?:open|create|raise|add) (?:an?|the) (?:\w+ )?(?:issue|ticket|pr|pull request|bug|test|doc\w*))"
)
_BEHAVE = r"(?:support|work|run|load|stay|keep|return|handle|show|finish|respond|record|log|store|accept)"
_CHOOSE = r"(?:go (?:with|for)|stick (?:with|to)|settle (?:on|for)|switch to|adopt|drop|scrap|postpone)"
_WILL_NOT = r"(?:(?:'re| are) not going to| won't| will not)"
_NUMBER = rf"(?:\d+|{'|'.join(word for word in CARDINALS if word != 'one')})"
_LIMIT = r"(?:at most|a (?:max|maximum|minimum) of|(?:no|not) (?:\w+ )?(?:more|longer|less) than|not exceed)"
_MONEY = r"(?:budget|price|costs?|profit|revenue)"
_AMOUNT = rf"(?:[$€£]\d+|{_NUMBER} (?:\w+ ){{0,3}}(?:euros?|dollars?|pounds?|million))"
# The word before a verb. People and bare pronouns make chores, or statements that mean nothing alone.
_THING = (
    r"(?!(?:i|we|you|he|she|they|it|this|that|these|those|there|which|what|who|\w+body|\w*one|and|or|so|but"
    r"|then|just|also|still|not|to|do|will|would|should|\w+'\w+|\w+ly)\b)[\w-]{2,}"
)
_YOU = r"(?:you(?: two| both| all| guys)?|every(?:one|body))"

DEADLINE = (
    rf"(?:by|before|until|no later than) (?:the )?(?:end of (?:the )?)?(?:this |next )?"
    rf"(?:(?:{WEEKDAY},? )?(?:{MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? (?:of )?{MONTH})"
    rf"|{WEEKDAY}(?: next week)?|day|week|month|today|tomorrow|tonight)"
    rf"|(?:on|this|next) {WEEKDAY}(?: next week)?|(?:this|next) week|this (?:afternoon|evening)"
    r"|the day after tomorrow|(?<!after )(?<!not )(?:today|tomorrow|tonight)(?!')"
)

_QUESTIONS = (
    Rule("question", r"(?:open|unanswered|remaining) question(?: is|:)"),
    Rule("question", r"(?:need|still have) to (?:decide|figure out) (?:when|whether|who)"),
)
_DECISIONS = (
    Rule("decision", r"(?:we|we've|have|has|it's|was) (?:all |just )?(?:decided|agreed)(?! with| yet)"),
    Rule("decision", r"(?:i think )?(?:the|our) (?:decision|consensus|conclusion) is|^decision:"),
    Rule("decision", r"(?:agreed|decided)(?:[:,]| then,) we"),
    Rule("decision", r"we(?:'ve| have)? (?:chosen?|opted|settled on|dropped|scrapped)|is out of scope"),
    Rule("decision", rf"we{_WILL_NOT} (?:use|support|include|build|ship|work with)"),
    Rule("decision", rf"(?:^let's|we{WILL}){_JUST} {_CHOOSE}", casual=True),
    Rule("decision", r"we(?:'re| are) (?:going|sticking) (?:with|for)|we go (?:with|for)", casual=True),
    Rule("decision", rf"^we{WILL}{_JUST} (?:use|include|leave out|focus on)", casual=True),
)
_ACTIONS = (
    Rule("action", rf"(?P<speaker>i){WILL}{_SETS_OUT} {_WORK}"),
    Rule("action", rf"(?P<speaker>i){WILL} (?:do|have|get|finish)(?= (?:\w+ ){{1,5}}(?:{DEADLINE}))"),
    Rule("action", rf"(?P<speaker>i){WILL} (?!be\b|not\b)\w+(?= (?:[\w-]+ ){{2,10}}(?=by )(?:{DEADLINE}))"),
    Rule("action", rf"(?P<speaker>i) (?:have|need) to {_WORK}(?= (?:the|that|an?) \w)"),
    Rule("action", rf"let (?P<speaker>me){_SETS_OUT} {_ERRAND}"),
    Rule("action", rf"(?:i (?:think|guess),? )?(?P<speaker>i) can{_JUST} {_WORK}", needs_assent=True),
    Rule("action", rf"(?P<attendee>{_THING})(?:{WILL}| has to| needs to){_SETS_OUT} {_WORK}"),
    Rule("action", rf"{_THING}{WILL}{_SETS_OUT} {_ERRAND}"),
    Rule("action", rf"{_YOU}(?:{WILL}{_SETS_OUT} {_WORK}| (?:have|need) to (?:{_ERRAND}|work on))"),
    Rule("action", rf"i(?: want| need|'d like| would like) you to {_WORK}"),
    Rule("action", r"action item(?: is| for|:)|your (?:task|job) (?:is|will be)"),
    Rule("action", rf"(?P<asked>(?:can|could|will) you|if you could,?){_JUST} {_WORK}", needs_assent=True),
)
_REQUIREMENTS = (
    Rule("requirement", rf"{_THING} (?:must|shall(?! (?:i|we)\b)|(?:has|have|needs?) to (?:be|have))"),
    Rule("requirement", rf"{_THING} (?:has|needs) to {_BEHAVE}"),
    Rule("requirement", rf"{_THING} should (?:only|always|never|stay|remain|be able to)"),
    Rule("requirement", r"(?:users?|customers?|admins?) (?:have|need) to"),
    Rule("requirement", r"(?:requirement|goal|aim|objective) is (?:that|to)"),
    Rule("requirement", rf"(?:{_LIMIT}|{_MONEY} (?:\w+ )?(?:is|of|will be))(?: \w+){{0,2}} {_NUMBER}"),
    Rule("requirement", rf"(?:we'd like to )?(?:budget|price|profit|sell|sold)(?: \w+){{0,6}} {_AMOUNT}"),
    Rule("requirement", r"^(?:the|our|each|every|all) (?:\w+ ){1,3}should", casual=True),
    Rule("requirement", r"^we (?:also )?(?:want|need)(?= (?!to\b|some\b|you\b)\w+ \w+ \w)", casual=True),
)
RULES = (*_QUESTIONS, *_DECISIONS, *_ACTIONS, *_REQUIREMENTS)
"""The first that fits a sentence gives its kind."""

HEDGE = (
    r"maybe|perhaps|possibl[ey]|probably|might|could|would|\w+'d|whether|unless|suppose|wonder\w*|assum\w+"
    r"|guess|hope\w*|i think|i thought|i feel|not sure|don't (?:know|think)|for example|let's say|whatever"
    r"|nothing|nobody|if|when|how|why|what|once|says?|said|(?:which|\w+n't)(?= $)"
)
SECOND_THOUGHT = r"or something|or whatever|i guess|not sure|(?:i|we) don't know|just kidding"
POINTER = r"it|this|that|these|those|them"
ASSENT = (
    r"(?:sure|yes|yeah|yep|ok|okay|alright|right|agreed|i agree|exactly|definitely|sounds good|will do|can do"
    r"|of course|on it|i will|i'll)"
)
OBJECTION = r"but|no|not|\w+n't|cannot|maybe|rather|instead"
SMALL_TALK = (
    r"lunch|coffee|dinner|pizza|beer|weekend|holidays?|vacation|weather|birthday|favou?rite|hobby|pets?"
    r"|animals?|dogs?|cats?|my (?:kids?|wife|husband)|whiteboard|draw"
)
HOUSEKEEPING = (
    r"agenda|presentations?|next slide|(?:my|your|the whole) screen|share the screen|(?:un)?muted?"
    r"|in the chat|right now|real (?:quick|fast)|move on|a break"
)
