# One topic to another, flattened, keyed by user, and without the fields that are not declared.
weir: 1
name: clean-signups
source:
  kafka: { bootstrap_servers: "localhost:9092", topic: signups.raw }
  schema:
    format: { json: {} }
    fields:
      - { name: user, type: struct, required: true, fields: [{ name: id, type: string, required: true }] }
      - { name: plan, type: string }
mapping:
  columns: [{ name: user_id, from: user.id }]
sink:
  kafka:
    bootstrap_servers: "localhost:9092"
    topic: signups.clean
    key: { format: raw, columns: [user_id] }
