FROM debian:bookworm-slim AS build
WORKDIR /src
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages build
COPY CMakeLists.txt ./
COPY proto proto
COPY server server
COPY client client
RUN cmake -S . -B build -DBUILD_TESTING=OFF \
 && cmake --build build --parallel "$(nproc)" --target hitscan hitscan-server \
 && strip build/bin/*

FROM debian:bookworm-slim
COPY scripts/install-packages scripts/packages.txt /tmp/scripts/
RUN /tmp/scripts/install-packages run \
 && rm -rf /tmp/scripts /var/lib/apt/lists/* \
 && useradd --system --uid 10001 --user-group hitscan
COPY --from=build /src/build/bin/ /usr/local/bin/
USER 10001
ENV HITSCAN_LISTEN=0.0.0.0:50051
EXPOSE 50051
HEALTHCHECK --interval=10s --timeout=6s CMD ["hitscan", "health"]
ENTRYPOINT ["hitscan-server"]
