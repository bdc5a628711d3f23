"""The app's ids, tokens, scopes, commands and shortcuts in this workspace. The tokens are not secret."""

TEAM_ID, TEAM_NAME, TEAM_DOMAIN = "T0LOCAL", "Local workspace", "local"
OTHER_TEAM_ID = "T0OUTSIDE"
APP_ID, BOT_ID, BOT_USER, BOT_NAME = "A0LOCAL", "B0LOCAL", "U0BOT", "Countersign"
SYSTEM_USER = "USLACKBOT"

BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-local", f"xapp-1-{APP_ID}-local", "local-signing-secret"

SCOPES = (
    "app_mentions:read",
    "canvases:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "im:write",
    "users:read",
)
COMMANDS = {
    "/countersign": (
        "help | status | why | ask | list | digest | brief | schedule | messages | glossary | experiment | "
        "review | prompts | token | run | forget | ship | standup"
    ),
    "/ship": "TASK-1234 | owner/repo#12 | REQ-007 | a sentence",
    "/standup": "join | leave | skip | away | back | status | settings",
}
SHORTCUTS = {
    "read_transcript": "Read as a transcript",
    "log_decision": "Log a decision",
    "report_bug": "Report a bug",
    "attach_results": "Attach as results",
    "ship_thread": "Ship this thread",
}
