# hitd and Prometheus. In this folder:
#
#   docker compose up -d                    the viewer is at http://localhost:7780, Prometheus at http://localhost:9090
#   docker compose exec hitd hitd-client --secret-file secret token sub=me role=host
#   docker compose --profile swarm up -d    adds 100 simulated players for ten minutes
#
# The first start makes a secret, which the volume `state` keeps. With PUBLISH=0.0.0.0, other machines can reach hitd.
name: hitd

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  hitd:
    <<: *confined
    image: hitd:latest
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      HITD_METRICS_BIND: 0.0.0.0 # for Prometheus; its port is not published
      HITD_DRAIN: "60"
    stop_grace_period: 70s
    restart: unless-stopped
    ports:
      - "${PUBLISH:-127.0.0.1}:7777:7777/tcp"
      - "${PUBLISH:-127.0.0.1}:7777:7777/udp"
      - "${PUBLISH:-127.0.0.1}:7780:7780/tcp"
    volumes:
      - state:/var/lib/hitd

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports:
      - "127.0.0.1:9090:9090"
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus

  swarm:
    <<: *confined
    profiles: [swarm]
    image: hitd:latest
    pull_policy: never
    depends_on:
      hitd:
        condition: service_healthy
    entrypoint: [hitd-swarm]
    command: --server hitd --secret-file secret --players 100 --seconds 600 --rtt 80 --jitter 15 --loss 1
    healthcheck:
      disable: true
    volumes:
      - state:/var/lib/hitd:ro

volumes:
  state:
  prometheus:
