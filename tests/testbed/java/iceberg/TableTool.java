import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.JsonUtil;

/** Answers each line of JSON on standard input with one line: {"result": ...} or {"error": ...}. */
public final class TableTool {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HadoopTables hadoopTables = new HadoopTables(new Configuration());
  private final Map<Map<String, String>, RESTCatalog> catalogs = new HashMap<>();

  public static void main(String[] args) throws IOException {
    PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    TableTool tool = new TableTool();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Map<String, Object> reply = new HashMap<>();
      try {
        reply.put("result", tool.answer(JSON.readTree(line)));
      } catch (Exception e) {
        StringWriter trace = new StringWriter();
        e.printStackTrace(new PrintWriter(trace));
        reply.put("error", trace.toString());
      }
      replies.println(JSON.writeValueAsString(reply));
    }
    System.exit(0);
  }

  private Object answer(JsonNode request) throws IOException {
    String action = request.get("action").asText();
    Table table = action.equals("create") ? create(request) : load(request);
    switch (action) {
      case "rows":
        return rows(table, filter(table, request.get("where")));
      case "files":
        return files(table, filter(table, request.get("where")));
      case "folders":
        return folders(table);
      case "create":
        return null;
      case "commit":
        table.newAppend().commit();
        return null;
      case "rollback":
        table.manageSnapshots().rollbackTo(request.get("snapshot").asLong()).commit();
        return null;
      case "expire":
        table
            .expireSnapshots()
            .expireOlderThan(Long.MAX_VALUE)
            .retainLast(request.get("keep").asInt())
            .commit();
        return null;
      case "append":
        RowChanges.append(table, request.get("rows"), JsonUtil.getStringMap("summary", request));
        return null;
      case "delete":
        RowChanges.deleteEqual(table, request.get("keys"));
        return null;
      case "compact":
        return RowChanges.compact(table);
      default:
        throw new IllegalArgumentException("unknown action " + action);
    }
  }

  private Table load(JsonNode request) {
    if (request.has("path")) {
      return hadoopTables.load(request.get("path").asText());
    }
    RESTCatalog catalog =
        catalogs.computeIfAbsent(JsonUtil.getStringMap("catalog", request), TableTool::connect);
    return catalog.loadTable(
        TableIdentifier.of(request.get("database").asText(), request.get("table").asText()));
  }

  private static RESTCatalog connect(Map<String, String> properties) {
    RESTCatalog catalog = new RESTCatalog();
    catalog.initialize("testbed", properties);
    return catalog;
  }

  private Table create(JsonNode request) {
    return hadoopTables.create(
        SchemaParser.fromJson(request.get("schema")),
        PartitionSpec.unpartitioned(),
        JsonUtil.getStringMap("properties", request),
        request.get("path").asText());
  }

  private static Expression filter(Table table, JsonNode where) {
    Expression filter = Expressions.alwaysTrue();
    for (Map.Entry<String, JsonNode> term : where.properties()) {
      Type type = table.schema().findType(term.getKey());
      Object value = SingleValueParser.fromJson(type, term.getValue());
      filter =
          Expressions.and(
              filter,
              value == null
                  ? Expressions.isNull(term.getKey())
                  : Expressions.equal(term.getKey(), value));
    }
    return filter;
  }

  private static List<Object> rows(Table table, Expression filter) throws IOException {
    List<Object> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).where(filter).build()) {
      records.forEach(record -> rows.add(ExactJson.of(record)));
    }
    return rows;
  }

  private static Map<String, String> folders(Table table) throws IOException {
    Map<String, String> folders = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      tasks.forEach(
          task -> folders.put(task.file().location(), task.spec().partitionToPath(task.partition())));
    }
    return folders;
  }

  private static List<String> files(Table table, Expression filter) throws IOException {
    List<String> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      tasks.forEach(task -> files.add(task.file().location()));
    }
    return files;
  }
}
