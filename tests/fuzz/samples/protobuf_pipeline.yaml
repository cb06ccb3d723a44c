# With the settings that no example has.
weir: 1
name: samples
source:
  kafka: { bootstrap_servers: "a:1", topic: samples }
  schema:
    format: { protobuf: { compiledSchema: sample.proto, messageName: fuzz.Sample } }
    inferred: true
  metadata: [{ name: headers, from: headers }]
mapping:
  explode: { path: items, as: item }
  columns: [{ name: id, from: item.name, cast: long }]
sink:
  kafka: { bootstrap_servers: "a:1", topic: ids, key: { format: json, columns: [id] } }
  schema:
    format: { type: avro, raw_datums: true }
    fields: [{ name: id, type: int64 }]
dead_letter: "kafka:dead"
