import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DataFileSet;
import org.apache.iceberg.util.DeleteFileSet;

/** The commits with which another engine adds, deletes and rewrites rows. */
final class RowChanges {
  private RowChanges() {}

  static void append(Table table, JsonNode rows, Map<String, String> summary) throws IOException {
    AppendFiles append = table.newAppend();
    write(table, records(table.schema(), rows)).forEach(append::appendFile);
    summary.forEach(append::set);
    append.commit();
  }

  static void deleteEqual(Table table, JsonNode keys) throws IOException {
    List<String> names = new ArrayList<>();
    keys.get(0).fieldNames().forEachRemaining(names::add);
    Schema keySchema = table.schema().select(names);
    GenericFileWriterFactory factory =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(FileFormat.PARQUET)
            .equalityDeleteRowSchema(keySchema)
            .equalityFieldIds(
                keySchema.columns().stream().mapToInt(Types.NestedField::fieldId).toArray())
            .build();
    RowDelta delta = table.newRowDelta();
    for (var partition : byPartition(table, keySchema, records(keySchema, keys)).entrySet()) {
      EqualityDeleteWriter<Record> writer =
          factory.newEqualityDeleteWriter(newFile(table), table.spec(), partition.getKey());
      try (writer) {
        writer.write(partition.getValue());
      }
      delta.addDeletes(writer.toDeleteFile());
    }
    delta.commit();
  }

  /** Returns false if a commit since the rows were read conflicts with the rewrite. */
  static boolean compact(Table table) throws IOException {
    Snapshot start = table.currentSnapshot();
    if (start == null) {
      return true;
    }
    DataFileSet data = DataFileSet.create();
    DeleteFileSet deletes = DeleteFileSet.create();
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(start.snapshotId()).planFiles()) {
      for (FileScanTask task : tasks) {
        data.add(task.file());
        deletes.addAll(task.deletes());
      }
    }
    if (data.isEmpty()) {
      return true;
    }
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> read =
        IcebergGenerics.read(table).useSnapshot(start.snapshotId()).project(table.schema()).build()) {
      read.forEach(rows::add);
    }
    RewriteFiles rewrite =
        table
            .newRewrite()
            .validateFromSnapshot(start.snapshotId())
            .dataSequenceNumber(start.sequenceNumber());
    for (DataFile file : data) {
      rewrite.deleteFile(file);
    }
    for (DeleteFile file : deletes) {
      rewrite.deleteFile(file);
    }
    write(table, rows).forEach(rewrite::addFile);
    try {
      rewrite.commit();
      return true;
    } catch (ValidationException | CommitFailedException conflict) {
      return false;
    }
  }

  private static List<Record> records(Schema schema, JsonNode rows) {
    List<Record> records = new ArrayList<>();
    for (JsonNode row : rows) {
      Record record = GenericRecord.create(schema);
      for (Types.NestedField field : schema.columns()) {
        Object value = SingleValueParser.fromJson(field.type(), row.get(field.name()));
        record.setField(
            field.name(), IdentityPartitionConverters.convertConstant(field.type(), value));
      }
      records.add(record);
    }
    return records;
  }

  /** The one key of a table without partitions is null. */
  private static Map<PartitionKey, List<Record>> byPartition(
      Table table, Schema schema, List<Record> rows) {
    Map<PartitionKey, List<Record>> partitions = new HashMap<>();
    InternalRecordWrapper wrapper = new InternalRecordWrapper(schema.asStruct());
    PartitionKey key = new PartitionKey(table.spec(), schema);
    for (Record row : rows) {
      key.partition(wrapper.wrap(row));
      PartitionKey own = table.spec().fields().isEmpty() ? null : key.copy();
      partitions.computeIfAbsent(own, absent -> new ArrayList<>()).add(row);
    }
    return partitions;
  }

  private static List<DataFile> write(Table table, List<Record> rows) throws IOException {
    GenericFileWriterFactory factory =
        new GenericFileWriterFactory.Builder(table).dataFileFormat(FileFormat.PARQUET).build();
    List<DataFile> files = new ArrayList<>();
    for (var partition : byPartition(table, table.schema(), rows).entrySet()) {
      DataWriter<Record> writer =
          factory.newDataWriter(newFile(table), table.spec(), partition.getKey());
      try (writer) {
        writer.write(partition.getValue());
      }
      files.add(writer.toDataFile());
    }
    return files;
  }

  private static EncryptedOutputFile newFile(Table table) {
    String location =
        table.locationProvider().newDataLocation("java-" + UUID.randomUUID() + ".parquet");
    return table.encryption().encrypt(table.io().newOutputFile(location));
  }
}
