# One image for every service: the command chooses which. Build from the repository's root.

FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/paceline UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src

# Dependencies get their own layer, so that a change to our code does not reinstall them.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project

COPY README.md LICENSE ./
COPY infra/paceline_stack infra/paceline_stack
COPY libs libs
COPY services services
RUN uv sync --frozen --no-dev --no-editable


FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin paceline
COPY --from=build /opt/paceline /opt/paceline
ENV PATH=/opt/paceline/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    PACELINE_HOST=0.0.0.0 \
    PACELINE_PORT=8080 \
    PACELINE_METRICS_PORT=9100
USER 10001
EXPOSE 8080 9100

HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["python", "-I", "-S", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PACELINE_METRICS_PORT'])); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]

ENTRYPOINT ["paceline"]
CMD ["--help"]
