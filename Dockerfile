FROM python:3.11-slim-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/shopagent \
    && /opt/shopagent/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim-trixie
# `backup` and `restore` run PostgreSQL's own tools. These are version 17, as in compose.yaml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /data shopagent \
    && install --directory --owner shopagent --mode 700 /data
COPY --from=build /opt/shopagent /opt/shopagent
ENV PATH=/opt/shopagent/bin:$PATH SHOPAGENT_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
# The secrets are generated here at the first start, so the image holds none.
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, sys; site = http.client.HTTPConnection('127.0.0.1', 8000); site.request('GET', '/healthz'); sys.exit(site.getresponse().status != 200)"]
CMD ["shopagent", "serve", "--host", "0.0.0.0"]
