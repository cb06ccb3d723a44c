# A topic of Avro to an Iceberg table. The fields come from the registry.
weir: 1
name: payments
source:
  kafka: { bootstrap_servers: "localhost:9092", topic: payments }
  registry: { url: "http://localhost:8081" }
  schema: { format: { avro: { confluentSchemaRegistry: true } }, inferred: true }
mapping:
  columns: [{ name: currency, from: account.currency }]
sink:
  iceberg: { catalog: hadoop, warehouse: warehouse, database: bank, table: payments }
