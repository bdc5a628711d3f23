# The image in which /ship works where bubblewrap can't. Add whatever else your repositories' tests need.
#
#     podman build -t countersign-sandbox -f deploy/sandbox.Dockerfile deploy
#
# Of the image's settings only PATH is used: the bot gives its own user, entry point and environment.
ARG BASE=docker.io/library/debian:trixie-slim
FROM ${BASE}

# The bot needs git and python3. The compilers are for Go's race detector, and for Python's and Node's extensions.
# PostgreSQL and Redis are for the repositories that need them as services.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates git netbase make gcc g++ libc6-dev \
        python3 python3-dev python3-venv python-is-python3 golang-go nodejs npm \
        postgresql redis-server \
    && rm -rf /var/lib/apt/lists/*
