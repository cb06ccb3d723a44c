# With the settings that no example has.
fluidVersion: "0.7.7"
kind: DataProduct
id: shop.customers
name: Customers
metadata: { owner: { team: shop } }
builds:
  - id: land
    pattern: embedded-logic
    outputs: [customers]
    properties:
      stream:
        kind: kafka
        topic: customers
        format: json
        key: { format: raw, prefix: key_, schema: [{ name: text, type: string }] }
        schema:
          - { name: id, type: long, required: true }
          - { name: seen_at, type: timestamptz }
      parameters:
        flink: { management: none }
        weir:
          kafka: { bootstrap_servers: "a:1", start: "0:1", properties: { sasl.password: "${SET}" } }
          envelope: debezium
          timestamp_units: { seen_at: millis }
          source_names: { id: "user-id" }
          dead_letter: "iceberg:shop.dead"
          memory_limit: 512MiB
          iceberg:
            partition_by: ["bucket(16, id) as shard"]
            deletes: equality
            upkeep: { target_file_size: 256MiB, max_snapshot_age: 1d }
exposes:
  - exposeId: customers
    kind: table
    binding:
      platform: aws
      format: iceberg
      location: { catalog: glue, region: eu-west-1, account: "000000000000", bucket: lake, database: shop, table: customers }
    contract:
      schema:
        - { name: id, type: long, required: true, tags: [primary-key] }
