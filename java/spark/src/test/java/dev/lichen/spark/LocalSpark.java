package dev.lichen.spark;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.function.Executable;
import scala.collection.JavaConverters;
import scala.collection.Seq;

/** The session that all tests share. Its Kryo is as strict as it can be. */
final class LocalSpark {
    static final Path ROOT = Paths.get(System.getProperty("lichen.root")).normalize();
    static final Path TESTS = ROOT.resolve("java/spark/src/test");
    static final SparkSession SPARK =
        SparkSession.builder()
            .master("local[4]")
            .config("spark.task.cpus", 2)
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .config("spark.kryo.registrationRequired", true)
            .getOrCreate();

    private LocalSpark() {}

    static String model(String name) {
        return TESTS.resolve("models/" + name + ".onnx").toString();
    }

    /** From the column x to the column y. */
    static LichenTransformer stage(String path) {
        return new LichenTransformer().setModel(path).setInputCols("x").setOutputCols("y");
    }

    /** One partition, with the column x. */
    static Dataset<Row> column(StructType schema, Object... values) {
        List<Row> rows = new ArrayList<>();
        Arrays.stream(values).forEach(value -> rows.add(RowFactory.create(new Object[] {value})));
        return SPARK.createDataFrame(rows, schema).coalesce(1);
    }

    static Dataset<Row> column(String type, Object... values) {
        return column(StructType.fromDDL("x " + type), values);
    }

    /** One partition, from the rows of a VALUES clause. */
    static Dataset<Row> table(String columns, String rows) {
        return SPARK.sql("select * from values " + rows + " as t(" + columns + ")").coalesce(1);
    }

    /** A column's values, with Scala's collections as Java's. */
    static List<Object> values(Dataset<Row> rows, String column) {
        List<Object> values = new ArrayList<>();
        rows.collectAsList().forEach(row -> values.add(plain(row.getAs(column))));
        return values;
    }

    static String text(Dataset<Row> rows, String column) {
        return values(rows, column).toString();
    }

    static void assertFails(String expected, Executable action) {
        String message = assertThrows(Exception.class, action).getMessage();
        assertTrue(message.contains(expected), message);
    }

    private static Object plain(Object value) {
        if (!(value instanceof Seq)) {
            return value;
        }
        List<Object> items = new ArrayList<>();
        JavaConverters.seqAsJavaList((Seq<?>) value).forEach(item -> items.add(plain(item)));
        return items;
    }
}
