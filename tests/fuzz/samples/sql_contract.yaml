# With a query, and the settings for Flink that no example has.
fluidVersion: "0.7.7"
kind: DataProduct
id: shop.sales
name: Sales
metadata: { owner: { team: shop } }
build:
  id: land
  pattern: embedded-logic
  engine: flink
  execution: { trigger: { type: continuous } }
  properties:
    language: flink_sql
    sql: INSERT INTO sales SELECT sold_at, CAST(price AS DECIMAL(9, 2)) FROM orders WHERE price > 0
    stream:
      kind: kafka
      topic: orders
      format: avro-confluent
      schema:
        - { name: sold_at, type: "timestamp_ltz(3)", required: true }
        - { name: price, type: double }
    parameters:
      flink:
        source:
          bootstrapServers: "a:1"
          groupId: sales
          schemaRegistryUrl: "http://127.0.0.1:1"
          eventTime: { column: sold_at, delaySeconds: 5 }
        catalogAuth: { type: bearer, tokenEnv: SET }
exposes:
  - exposeId: sales
    kind: table
    binding:
      platform: aws
      format: iceberg
      location: { catalog: rest, uri: "https://127.0.0.1:1", database: shop, table: sales }
      icebergConfig: { partitionSpec: [{ sourceColumn: sold_at, transform: day }] }
    contract:
      schema:
        - { name: sold_at, type: timestamptz, required: true }
        - { name: price, type: "decimal(9,2)" }
