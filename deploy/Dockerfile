# An image with kubesquall and a suite in it, for deploy/job.yaml. Build it in the folder that holds `scenarios`:
#
#   docker build -f deploy/Dockerfile -t example.test/suite:1 .
#
# All of that folder goes in, so list what must not in a .dockerignore.
ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUN_IMAGE=debian:bookworm-slim

FROM $BUILD_IMAGE AS tools
# What `cargo install` is given: `kubesquall@VERSION`, or `--git URL --rev COMMIT kubesquall`.
ARG KUBESQUALL_SOURCE=kubesquall@0.1.0
ARG HELM_VERSION=v4.2.0
ARG KUBECTL_VERSION=v1.34.3
WORKDIR /tools/bin
# A program that the build image has already is taken from there.
RUN if own=$(command -v kubesquall); then cp "$own" .; else \
      cargo install --locked --root /tools $KUBESQUALL_SOURCE; fi
RUN if own=$(command -v helm); then cp "$own" .; else \
      arch=$(dpkg --print-architecture) && \
      curl -fsSL "https://get.helm.sh/helm-$HELM_VERSION-linux-$arch.tar.gz" | tar -xz --strip-components 1 "linux-$arch/helm"; fi
RUN if own=$(command -v kubectl); then cp "$own" .; else \
      curl -fsSLO "https://dl.k8s.io/release/$KUBECTL_VERSION/bin/linux/$(dpkg --print-architecture)/kubectl" && \
      chmod +x kubectl; fi

FROM $RUN_IMAGE
COPY --from=tools /tools/bin/ /usr/local/bin/
COPY --chown=65532:65532 . /suite
WORKDIR /suite
USER 65532:65532
ENV HOME=/tmp
ENTRYPOINT ["kubesquall"]
CMD ["run"]
