# With its schema in another file.
weir: 1
name: ids
source:
  file: { path: "s3://lake/*.jsonl", properties: { s3.region: eu-west-1 } }
  schema: part.yaml
sink:
  fluss:
    bootstrap_servers: "a:1"
    database: shop
    table: ids
    properties: { client.writer.batch-size: 1mb, client.request-timeout: 30 s }
