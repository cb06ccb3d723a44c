# CSV files with a header to a folder of Parquet files.
weir: 1
name: prices
source:
  file: { path: "*.csv" }
  schema:
    format: { csv: { delimiter: ";", header: true } }
    fields:
      - { field_name: sku, field_type: { type: { primitive: Utf8 } }, nullable: false }
      - { field_name: valid_from, field_type: { type: { primitive: Date32 } } }
      - { field_name: price, field_type: { type: { decimal: { precision: 10, scale: 2 } } } }
  source_names: { valid_from: "valid from" }
sink:
  file: { path: landed }
