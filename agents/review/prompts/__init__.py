"""A prompt's new wording, held against the one in force."""
