# A topic to a table in a REST catalog, which weir and Flink can both run.
fluidVersion: "0.7.7"
kind: DataProduct
id: web.clicks
name: Clicks
metadata:
  owner: { team: web }

build:
  id: land
  pattern: embedded-logic
  engine: flink
  properties:
    stream:
      kind: kafka
      topic: web.clicks
      format: json
      schema:
        - { name: visitor, type: string, required: true }
        - { name: page, type: string }
    mapping:
      columns: [{ name: path, from: page }]
    parameters:
      flink:
        management: operator
        source: { bootstrapServers: "localhost:9092", groupId: web-clicks }
        catalogProperties:
          s3.endpoint: http://localhost:9000
          s3.path-style-access: "true"
          client.region: us-east-1
        # For `weir apply`. A run through a gateway takes the checkpoint settings from it.
        deployment:
          name: web-clicks
          namespace: data-products
          context: development
          serviceAccount: flink
          image: registry.example.com/weir-flink@sha256:0000000000000000000000000000000000000000000000000000000000000000
          checkpointUri: s3://warehouse/flink-state/checkpoints
          savepointUri: s3://warehouse/flink-state/savepoints
          haUri: s3://warehouse/flink-state/ha
          checkpointIntervalMs: 2000
          secretRefs: [flink-storage]

exposes:
  - exposeId: clicks
    kind: table
    binding:
      platform: aws
      format: iceberg
      location: { catalog: rest, uri: "http://localhost:8181", database: analytics, table: clicks }
    contract:
      schema:
        - { name: visitor, type: string, required: true }
        - { name: path, type: string }
