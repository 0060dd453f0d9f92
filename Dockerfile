# An image that holds the halftree package. BASE must be Debian 12.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
COPY . /source
RUN /source/scripts/package

FROM ${BASE}
COPY --from=build /source/build-package/*.deb /tmp/
RUN apt-get update -qq \
    && apt-get install -qqy --no-install-recommends /tmp/halftree_*.deb \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 halftree
USER 10001
WORKDIR /home/halftree
ENTRYPOINT ["halftree"]
CMD ["--help"]
