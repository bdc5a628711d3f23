"""The list of features, and what each layer below them is given of it."""

from bot.engine.policy import Extensions
from bot.features.actions.feature import FEATURE as ACTIONS
from bot.features.ask.feature import FEATURE as ASK
from bot.features.backlog.feature import FEATURE as BACKLOG
from bot.features.bugs.feature import FEATURE as BUGS
from bot.features.builds.feature import FEATURE as BUILDS
from bot.features.coding.feature import FEATURE as CODING
from bot.features.digests.feature import FEATURE as DIGESTS
from bot.features.documents.feature import FEATURE as DOCUMENTS
from bot.features.experiments.feature import FEATURE as EXPERIMENTS
from bot.features.meetings.feature import FEATURE as MEETINGS
from bot.features.prompts.feature import FEATURE as PROMPTS
from bot.features.proposals.feature import FEATURE as PROPOSALS
from bot.features.publishing.feature import FEATURE as PUBLISHING
from bot.features.pulls.feature import FEATURE as PULLS
from bot.features.ship.feature import FEATURE as SHIP
from bot.features.standups.feature import FEATURE as STANDUPS
from bot.features.tickets.feature import FEATURE as TICKETS
from bot.features.tracing.feature import FEATURE as TRACING
from bot.queries.interfaces import QUERIES
from bot.service.viewers import FOR_STEPS

FEATURES = [
    MEETINGS,
    ACTIONS,
    BACKLOG,
    TICKETS,
    PUBLISHING,
    DOCUMENTS,
    SHIP,
    PULLS,
    BUILDS,
    BUGS,
    PROMPTS,
    EXPERIMENTS,
    STANDUPS,
    DIGESTS,
    TRACING,
    ASK,
    CODING,
    PROPOSALS,
]

EXTENSIONS = Extensions(
    policies=[policy for feature in FEATURES for policy in feature.policies],
    interfaces={
        **QUERIES,
        **FOR_STEPS,
        **{name: build for one in FEATURES for name, build in one.interfaces.items()},
    },
)


_POLLS = [entry for feature in FEATURES for entry in feature.polls.items()]
POLLS = [job for _, job in sorted(_POLLS, key=lambda entry: entry[0])]
HANDLERS = [handler for feature in FEATURES for handler in feature.handlers]
SCHEDULES = [feature.schedule for feature in FEATURES if feature.schedule]
LOOPS = [loop for feature in FEATURES for loop in feature.loops]
CLEANERS = [feature.clean_up for feature in FEATURES if feature.clean_up]
