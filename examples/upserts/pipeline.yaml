# Debezium's change events to a keyed, partitioned Iceberg table.
weir: 1
name: parcels
source:
  file: { path: events.jsonl }
  schema:
    format: { json: { debezium: true } }
    fields:
      - { field_name: id, field_type: { type: { primitive: Int64 } }, nullable: false }
      - { field_name: depot, field_type: { type: { primitive: Utf8 } }, nullable: false }
      - { field_name: state, field_type: { type: { primitive: Utf8 } }, nullable: true }
    primary_keys: [id]
sink:
  iceberg:
    catalog: hadoop
    warehouse: warehouse
    database: logistics
    table: parcels
    partition_by: [depot]
