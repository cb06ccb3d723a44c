sources:
  - name: dock_events
    topic: bikes.dock-events.v2
    description: A bike left a dock, or came back to one
    tags: [docks, raw]
    columns:
      - { name: bike_id, type: BIGINT, required: true }
      - { name: rider_email, type: VARCHAR(320), classification: sensitive }
      - { name: happened_at, type: TIMESTAMP_LTZ(3), required: true }
