"""What agents may read, as protocols that the bot implements."""
