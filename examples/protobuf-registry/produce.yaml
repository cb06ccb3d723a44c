# Registers ride.proto, and sends rides.jsonl to the topic as its messages.
weir: 1
name: produce-rides
source:
  file: { path: rides.jsonl }
  schema: { format: { json: { unstructured: true } }, inferred: true }
sink:
  kafka: { bootstrap_servers: "localhost:9092", topic: bikes.rides }
  registry: { url: "http://localhost:8081" }
  schema:
    format:
      protobuf: { compiledSchema: ride.proto, confluentSchemaRegistry: true, intoUnstructuredJson: true }
