# Debezium's change events to the console.
weir: 1
name: stock
source:
  file: { path: events.jsonl }
  schema:
    format: { json: { debezium: true } }
    fields:
      - { field_name: sku, field_type: { type: { primitive: Utf8 } }, nullable: false }
      - { field_name: on_hand, field_type: { type: { primitive: Int32 } }, nullable: false }
    primary_keys: [sku]
sink:
  console: {}
