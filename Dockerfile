# No container engine has built this image; its commands have been run without one. See docs/install.md.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
# The image's Go may be an earlier patch release than go.mod asks for.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X parley.example/parley/internal/cli.version=$VERSION" -o /out/parley ./cmd/parley \
    && mkdir /out/data && GOOS=$TARGETOS GOARCH=$TARGETARCH scripts/notices /out/notices

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/parley /usr/local/bin/parley
COPY --from=build /out/notices /usr/share/doc/parley
COPY --from=build --chown=65532:65532 /out/data /data
ENV PARLEY_HOME=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/parley"]
# It refuses to listen beyond loopback until a token is set up.
CMD ["serve", "--listen", "0.0.0.0:8080"]
