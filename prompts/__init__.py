"""One Markdown template per model agent, at `<group>/<agent>.md`."""
