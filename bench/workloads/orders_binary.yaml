# The job of orders.py, from a file of Avro or Protobuf. The benchmark sets the path and format.
weir: 1
name: bench.orders
source:
  file: { path: orders.avro }
  metadata:
    - { name: kafka_offset, from: offset }
  schema:
    format: { avro: {} }
    fields:
      - { name: event_id, type: string, required: true }
      - { name: customer, type: struct, fields: [{ name: id, type: string }] }
      - name: items
        type: list
        items:
          name: item
          type: struct
          fields:
            - { name: sku, type: string }
            - { name: price, type: decimal128, precision: 18, scale: 2 }
mapping:
  explode: { path: items, as: item }
  columns:
    - { name: customer_id, from: customer.id }
    - { name: sku, from: item.sku }
    - { name: price, from: item.price }
sink:
  iceberg: { catalog: hadoop, warehouse: warehouse, database: bench, table: rows }
