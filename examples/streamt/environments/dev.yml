environment:
  name: dev

runtime:
  kafka:
    bootstrap_servers: ${BIKES_BROKERS:-localhost:9092}
