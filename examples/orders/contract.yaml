# Orders arrive on a Kafka topic as JSON. Each line of an order becomes a row of an Iceberg table.
fluidVersion: "0.7.7"
kind: DataProduct
id: shop.order_lines
name: Order lines
metadata:
  owner: { team: shop }

build:
  id: land-order-lines
  pattern: embedded-logic
  engine: flink
  outputs: [order_lines]
  execution:
    trigger: { type: continuous }
  properties:
    # What a record looks like. Fields that are not declared are skipped.
    stream:
      kind: kafka
      topic: shop.orders
      format: json
      schema:
        - { name: order_id, type: string, required: true }
        - { name: placed_at, type: timestamptz, required: true }
        - name: customer
          type: struct
          fields:
            - { name: id, type: long }
            - { name: country, type: string }
        - name: attributes
          type: map
          key: { type: string, required: true }
          value: { type: string }
        - name: lines
          type: array
          element:
            type: struct
            required: true
            fields:
              - { name: sku, type: string, required: true }
              - { name: quantity, type: int }
              - { name: price, type: string }
      metadata:
        - { name: kafka_offset, from: offset }

    # How records become rows. A column that is not listed is read from the field of its name.
    mapping:
      explode: { path: lines, as: line }
      columns:
        - { name: country, from: customer.country }
        - { name: channel, from: "attributes['channel']" }
        - { name: sku, from: line.sku }
        - { name: quantity, from: line.quantity }
        - { name: price, from: line.price, cast: "decimal(10,2)" }

    parameters:
      flink:
        management: none # FLUID asks for this key where a build has no SQL.
        source:
          bootstrapServers: localhost:9092
          groupId: shop-order-lines

exposes:
  - exposeId: order_lines
    kind: table
    binding:
      platform: local
      format: iceberg
      location:
        catalog: hadoop # A folder, so no catalog server is needed.
        warehouse: ./warehouse
        database: shop
        table: order_lines
    contract:
      schema:
        - { name: order_id, type: string, required: true }
        - { name: placed_at, type: timestamptz, required: true }
        - { name: country, type: string }
        - { name: channel, type: string }
        - { name: sku, type: string, required: true }
        - { name: quantity, type: int }
        - { name: price, type: "decimal(10,2)" }
        - { name: kafka_offset, type: long, required: true }
