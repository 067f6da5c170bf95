# Build from sightcheck's repository, or from a workspace that has sightcheck's wheel in dist/:
#   docker build -f k8s/Dockerfile -t sightcheck:0.1.0 .
#   docker build -f k8s/Dockerfile -t sightcheck:0.1.0-cuda --build-arg TORCH=cu130 .
FROM python:3.11.14-slim-bookworm

# DVC and the flows need git, KubeRay's probes wget, and Triton a C compiler.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc git libc6-dev tini wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 --user-group sightcheck \
    && pip install --no-cache-dir uv==0.14.0

# CUDA builds of torch bring their own libraries, so one base serves both.
ARG TORCH=cpu
RUN --mount=type=bind,target=/context,rw \
    cd /context \
    && if [ -d src/sightcheck ]; then uv build --wheel --clear; fi \
    && set -- dist/sightcheck-*.whl \
    && if [ $# != 1 ] || [ ! -f "$1" ]; then echo "Put one wheel of sightcheck in dist/." >&2; exit 1; fi \
    && touch constraints.txt \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend "$TORCH" \
        --constraint constraints.txt "$1[ray,s3]" "ray[default]" \
    && uv cache clean

ENV PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /home/sightcheck
ENTRYPOINT ["tini", "--"]
CMD ["sightcheck", "--help"]
