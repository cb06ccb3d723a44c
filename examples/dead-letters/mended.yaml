# pipeline.yaml, with views of 64 bits.
weir: 1
name: views
source:
  file: { path: views.jsonl }
  schema:
    format: { json: {} }
    fields:
      - { field_name: page, field_type: { type: { primitive: Utf8 } } }
      - { field_name: views, field_type: { type: { primitive: Int64 } } }
sink:
  iceberg: { catalog: hadoop, warehouse: warehouse, database: web, table: views }
dead_letter: ./dead
