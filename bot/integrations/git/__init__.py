"""Git: the bot's mirror of a repository, its sandboxed checkouts, and a local folder as a forge."""
