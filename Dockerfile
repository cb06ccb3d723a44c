# weir, on a small base. The image of a Flink job is in docker/flink.
#
#   docker build -t weir .
#   docker run -v "$PWD:/etc/weir:ro" weir run /etc/weir/contract.yaml

FROM mambaorg/micromamba:2-debian12-slim AS build
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates make
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/weir --mount=type=cache,target=/opt/conda/pkgs \
    make install PREFIX=/opt/weir

FROM debian:12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /var/lib/weir --create-home weir
COPY --from=build /opt/weir /usr/local
# A number, so that Kubernetes can see that it is not root.
USER 10001
WORKDIR /var/lib/weir
ENTRYPOINT ["weir"]
CMD ["--help"]
