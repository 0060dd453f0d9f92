# An image that holds the halftree package. BASE must be Debian 12 or 13.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
COPY . /source
RUN /source/scripts/package --no-wheel

FROM ${BASE}
COPY --from=build /source/build-package/*.deb /tmp/
# A slim image tells dpkg to drop man pages.
RUN apt-get update -qq \
    && apt-get install -qqy --no-install-recommends \
       -o 'DPkg::Options::=--path-include=/usr/share/man/man?/halftree*' \
       /tmp/halftree_*.deb ca-certificates man-db less \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 halftree
USER 10001
WORKDIR /home/halftree
ENTRYPOINT ["halftree"]
CMD ["--help"]
