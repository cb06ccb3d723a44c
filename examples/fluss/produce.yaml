# Upserts customers.jsonl into the Fluss table.
weir: 1
name: produce-customers
source:
  file: { path: customers.jsonl }
  schema:
    format: { json: {} }
    fields:
      - { field_name: id, field_type: { type: { primitive: Int64 } }, nullable: false }
      - { field_name: tier, field_type: { type: { primitive: Utf8 } } }
sink:
  fluss: { bootstrap_servers: "localhost:9123", database: retail, table: customers }
