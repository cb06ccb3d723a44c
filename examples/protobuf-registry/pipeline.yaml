# A topic of Protobuf to an Iceberg table that is partitioned by day. The fields come from the registry.
weir: 1
name: rides
source:
  kafka: { bootstrap_servers: "localhost:9092", topic: bikes.rides }
  registry: { url: "http://localhost:8081" }
  schema: { format: { protobuf: { confluentSchemaRegistry: true } }, inferred: true }
sink:
  iceberg:
    catalog: hadoop
    warehouse: warehouse
    database: bikes
    table: rides
    partition_by: ["day(started_at)"]
