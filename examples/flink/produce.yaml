# Sends each line of clicks.jsonl to the topic, as it is.
weir: 1
name: produce-clicks
source:
  file: { path: clicks.jsonl }
  schema: { format: { rawString: {} }, inferred: true }
sink:
  kafka: { bootstrap_servers: "localhost:9092", topic: web.clicks }
  schema: { format: { rawString: {} } }
