# A keyed Fluss table to an Iceberg table with the same key. The columns come from the cluster.
weir: 1
name: customers
source:
  fluss: { bootstrap_servers: "localhost:9123", database: retail, table: customers }
sink:
  iceberg: { catalog: hadoop, warehouse: warehouse, database: retail, table: customers }
