FROM debian:12-slim

RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl git less make \
  && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --shell /bin/bash student

USER student
# Outside the shared folder, which on macOS and Windows is slow and ignores the case of names.
ENV TOOLCHAIN=/home/student/toolchain
