from bot.integrations.errors import Gone as Gone
from bot.integrations.errors import Unconfirmed as Unconfirmed
from bot.integrations.project import key_in_link
from bot.integrations.tracker import home_of as home_of

key_of = key_in_link  # FORWARD
