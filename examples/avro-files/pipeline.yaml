# JSON lines to a folder of Avro files.
weir: 1
name: readings
source:
  file: { path: readings.jsonl }
  schema: readings.schema.yaml
mapping:
  columns:
    - { name: station, from: station.name }
sink:
  file: { path: landed }
  schema:
    format: { avro: { compression: deflate } }
    inferred: true
