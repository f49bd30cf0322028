# The same Debian as below, so that the binary finds the C library that it was linked with.
FROM rust:1.95-trixie AS build
WORKDIR /src
COPY . .
# The caches are not part of the image, so the binary is copied out of them.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked && cp target/release/eventry /usr/local/bin/

# A C library and root certificates, with no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /usr/local/bin/eventry /usr/local/bin/
COPY registry-seed /usr/share/eventry/registry-seed
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# Off loopback, the server starts only with EVENTRY_ADMIN_KEY and DATABASE_URL set.
ENV EVENTRY_LISTEN=0.0.0.0:8081
EXPOSE 8081
ENTRYPOINT ["/usr/local/bin/eventry"]
CMD ["serve"]
