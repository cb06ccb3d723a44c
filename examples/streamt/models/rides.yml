models:
  - name: finished_rides
    description: One row for each ride
    topic: { name: bikes.rides.v1, partitions: 6 }
    sql: |
      SELECT bike_id, rider_email, MIN(happened_at) AS started_at
      FROM {{ source("dock_events") }}
      GROUP BY bike_id, rider_email
    primary_key: [bike_id, started_at]
    contract:
      columns:
        - { name: bike_id, type: BIGINT, nullable: false }
        - { name: rider_email, type: VARCHAR(320) }
        - { name: started_at, type: TIMESTAMP_LTZ(3), nullable: false }
    security:
      classification: { rider_email: sensitive }

  # With `from` and no `sql` this is a sink, so it has no topic.
  - name: ride_archive
    from: finished_rides
    sink:
      connector: s3
      config: { s3.bucket.name: ride-archive }
    columns:
      - { name: bike_id, type: BIGINT }
