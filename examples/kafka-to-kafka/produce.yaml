# Sends each line of signups.jsonl to the topic, as it is.
weir: 1
name: produce-signups
source:
  file: { path: signups.jsonl }
  schema: { format: { rawString: {} }, inferred: true }
sink:
  kafka: { bootstrap_servers: "localhost:9092", topic: signups.raw }
  schema: { format: { rawString: {} } }
