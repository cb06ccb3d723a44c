environment:
  name: prod
  protected: true

# Both variables must be set: in the process's environment, in .env.prod or in .env.
runtime:
  kafka:
    bootstrap_servers: ${BIKES_BROKERS}
    security_protocol: SASL_SSL
    sasl_mechanism: PLAIN
    sasl_username: bikes
    sasl_password: ${BIKES_PASSWORD}

safety:
  allow_destructive: false
