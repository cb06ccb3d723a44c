# Sends each line of orders.jsonl to the topic, as it is.
weir: 1
name: produce-orders
source:
  file: { path: orders.jsonl }
  schema: { format: { rawString: {} }, inferred: true }
sink:
  kafka: { bootstrap_servers: "localhost:9092", topic: shop.orders }
  schema: { format: { rawString: {} } }
