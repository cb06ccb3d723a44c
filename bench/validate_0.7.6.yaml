# The same product in FLUID 0.7.6, which has no streams: SQL and parameters take their place.
fluidVersion: "0.7.6"
kind: DataProduct
id: energy.meter_readings
name: Meter readings
metadata:
  owner: { team: metering, email: metering@example.com }
build:
  id: land-readings
  pattern: embedded-logic
  engine: sql
  outputs: [readings]
  execution:
    trigger:
      type: manual
  properties:
    language: sql
    sql: SELECT report_id, meter_serial, tariff, kwh, received_at FROM reports
    parameters:
      stream:
        kind: kafka
        topic: meter-reports
        format: json
        schema:
          - { name: report_id, type: string, required: true }
          - name: meter
            type: struct
            fields:
              - { name: serial, type: string }
          - name: registers
            type: array
            element:
              type: struct
              fields:
                - { name: tariff, type: string }
                - { name: kwh, type: "decimal(12,3)" }
        metadata:
          - { name: received_at, from: timestamp }
      mapping:
        explode: { path: registers, as: register }
        columns:
          - { name: meter_serial, from: meter.serial }
          - { name: tariff, from: register.tariff }
          - { name: kwh, from: register.kwh }
      runner:
        management: operator
        source:
          bootstrapServers: localhost:9092
          groupId: energy-meter-readings
        deployment:
          name: meter-readings
          namespace: metering
          context: staging
          serviceAccount: stream-jobs
          image: stream-runner@sha256:1111111111111111111111111111111111111111111111111111111111111111
          checkpointUri: s3://metering-state/readings/checkpoints
          savepointUri: s3://metering-state/readings/savepoints
          haUri: s3://metering-state/readings/leader
          secretRefs: [metering-bucket]
exposes:
  - exposeId: readings
    kind: table
    binding:
      platform: aws
      format: iceberg
      location:
        catalog: rest
        uri: http://localhost:8181
        warehouse: s3://metering-lake/
        database: energy
        table: readings
    contract:
      schema:
        - { name: report_id, type: string, required: true }
        - { name: meter_serial, type: string }
        - { name: tariff, type: string }
        - { name: kwh, type: "decimal(12,3)" }
        - { name: received_at, type: timestamptz, required: true }
