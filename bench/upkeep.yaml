weir: 1
name: upkeep
source:
  file: { path: "-" }
  schema:
    format: { json: {} }
    fields:
      - { field_name: id, field_type: { type: { primitive: Int64 } }, nullable: false }
      - { field_name: note, field_type: { type: { primitive: Utf8 } } }
sink:
  iceberg:
    catalog: hadoop
    warehouse: warehouse
    database: bench
    table: upkeep
    upkeep: { min_snapshots: 100, max_snapshot_age: 1ms }
commit_interval: 1ms
threads: 1
