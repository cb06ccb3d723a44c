# Registers a schema, and sends payments.jsonl to the topic as Avro.
weir: 1
name: produce-payments
source:
  file: { path: payments.jsonl }
  schema:
    format: { json: {} }
    fields:
      - { name: id, type: int64, required: true }
      - name: account
        type: struct
        fields: [{ name: iban, type: string }, { name: currency, type: string }]
      - { name: amount, type: decimal128, precision: 9, scale: 2 }
sink:
  kafka: { bootstrap_servers: "localhost:9092", topic: payments }
  registry: { url: "http://localhost:8081" }
  schema: { format: { avro: { confluentSchemaRegistry: true } } }
