"""The baseline for a click: a Bolt listener that stores nothing and makes one update."""

import os
import threading
from typing import Any

from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient


def main() -> None:
    client = WebClient(os.environ.pop("SLACK_BOT_TOKEN"), os.environ["SLACK_API_URL"])
    app = App(client=client)

    @app.action("approve")
    def approve(ack: Ack, body: dict[str, Any]) -> None:
        ack()
        message = body["message"]
        client.chat_update(
            channel=body["channel"]["id"], ts=message["ts"], text="Done", blocks=message["blocks"]
        )

    @app.event("message")
    def ignore() -> None:
        pass

    SocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).client.connect()
    print("Connected", flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    main()
