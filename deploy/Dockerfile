# From the checkout's root: docker build -f deploy/Dockerfile -t countersign .
FROM python:3.11-slim-bookworm AS build
# For Bedrock, add: --build-arg EXTRAS=[bedrock]
ARG EXTRAS
COPY . /source
RUN python -m venv /opt/countersign \
    && /opt/countersign/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source$EXTRAS"

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home countersign \
    && install --directory --owner=countersign --group=countersign --mode=700 /var/lib/countersign
COPY --from=build /opt/countersign /opt/countersign
ENV PATH=/opt/countersign/bin:$PATH \
    COUNTERSIGN_HOME=/var/lib/countersign \
    HF_HOME=/var/lib/countersign/models
# Mount countersign.toml here.
WORKDIR /etc/countersign
USER 10001:10001
VOLUME /var/lib/countersign
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 3000, 8); c.request('GET', '/healthz'); r = c.getresponse(); print(r.read().decode()); raise SystemExit(r.status != 200)"]
# A killed sandbox leaves orphans, which tini reaps.
ENTRYPOINT ["tini", "--", "countersign"]
CMD ["serve", "--port", "3000"]
