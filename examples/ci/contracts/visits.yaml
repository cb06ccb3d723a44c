fluidVersion: "0.7.7"
kind: DataProduct
id: web.visits
name: Visits
metadata: { owner: { team: web } }
build:
  id: land
  pattern: embedded-logic
  properties:
    stream:
      kind: kafka
      topic: visits
      format: json
      schema:
        - { name: url, type: string, required: true }
        - { name: country, type: string }
    mapping:
      columns: [{ name: page, from: url }]
    parameters: { flink: { management: none } }
exposes:
  - exposeId: visits
    kind: table
    binding:
      platform: local
      format: iceberg
      location: { catalog: hadoop, warehouse: warehouse, database: web, table: visits }
    contract:
      schema:
        - { name: page, type: string, required: true }
        - { name: country, type: string }
