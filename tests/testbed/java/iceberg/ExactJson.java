import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ByteBuffers;

/** Values as JSON that loses nothing: what JSON has no exact form for is a pair [kind, content]. */
final class ExactJson {
  static Object of(Object value) {
    if (value == null
        || value instanceof Boolean
        || value instanceof Integer
        || value instanceof Long
        || value instanceof String) {
      return value;
    }
    if (value instanceof Record record) {
      Map<String, Object> fields = new LinkedHashMap<>();
      record.struct().fields().forEach(f -> fields.put(f.name(), of(record.getField(f.name()))));
      // The reader adds this column to the rows of a file that has position deletes.
      fields.remove("_pos");
      return List.of("struct", fields);
    }
    if (value instanceof List<?> list) {
      return List.of("list", list.stream().map(ExactJson::of).toList());
    }
    if (value instanceof Map<?, ?> map) {
      return List.of(
          "map",
          map.entrySet().stream().map(e -> Arrays.asList(of(e.getKey()), of(e.getValue()))).toList());
    }
    return scalar(value);
  }

  private static List<String> scalar(Object value) {
    if (value instanceof BigDecimal decimal) {
      return List.of("decimal", decimal.toPlainString());
    }
    if (value instanceof Float || value instanceof Double) {
      return List.of("float", Double.toHexString(((Number) value).doubleValue()));
    }
    if (value instanceof ByteBuffer buffer) {
      return scalar(ByteBuffers.toByteArray(buffer));
    }
    if (value instanceof byte[] bytes) {
      return List.of("bytes", HexFormat.of().formatHex(bytes));
    }
    if (value instanceof LocalDateTime || value instanceof OffsetDateTime) {
      return List.of("timestamp", value.toString());
    }
    if (value instanceof LocalDate) {
      return List.of("date", value.toString());
    }
    if (value instanceof LocalTime) {
      return List.of("time", value.toString());
    }
    if (value instanceof UUID) {
      return List.of("uuid", value.toString());
    }
    throw new IllegalArgumentException("no JSON form for " + value.getClass());
  }
}
