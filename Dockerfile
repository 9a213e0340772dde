# For x86-64 and aarch64. docs/service.md says how to run it.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/attentiond \
    && /opt/attentiond/bin/pip install --no-cache-dir --only-binary=:all: --constraint constraints.txt . \
    && ATTENTIOND_MODELS=/opt/attentiond/models /opt/attentiond/bin/attentiond models \
    && /opt/attentiond/bin/pip uninstall --yes pip setuptools \
    && find /opt/attentiond/lib -type d -name tests -prune -exec rm -r {} +

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libportaudio2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --no-log-init --user-group --uid 10001 --groups video,audio,dialout --home-dir /var/lib/attentiond attentiond \
    && install --directory --owner attentiond --group attentiond /var/lib/attentiond
COPY --from=build /opt/attentiond /opt/attentiond
ENV PATH=/opt/attentiond/bin:$PATH \
    ATTENTIOND_MODELS=/opt/attentiond/models \
    ATTENTIOND_STOP_FILE=/var/lib/attentiond/stopped \
    NUMBA_CACHE_DIR=/var/lib/attentiond/cache/numba \
    XDG_CACHE_HOME=/var/lib/attentiond/cache
USER 10001
WORKDIR /var/lib/attentiond
# All that it writes. The kernels are compiled at the first start, for the processor that they will run on.
VOLUME /var/lib/attentiond
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m \
    CMD attentiond send status | grep -q '"healthy": true'
ENTRYPOINT ["attentiond"]
CMD ["run"]
