package dev.lichen.spark;

import java.util.Arrays;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Takes a DataFrame's columns through a task's code, and gives them back as they were. */
final class TaskColumns {
    private TaskColumns() {}

    /** {@code schema} has the dataset's columns, and then those that the function adds. */
    static Dataset<Row> map(
        Dataset<?> dataset, MapPartitionsFunction<Row, Row> function, StructType schema) {
        int ownCount = dataset.schema().size();
        StructField[] inTask = new StructField[schema.size()];
        Column[] restored = new Column[schema.size()];
        for (int i = 0; i < inTask.length; i++) {
            StructField field = schema.fields()[i];
            // Numbered, since names may repeat or have dots.
            String number = "c" + i;
            boolean isPacked = i < ownCount && PackedArray.suits(field.dataType());
            inTask[i] = DataTypes.createStructField(number,
                isPacked ? new PackedArray.Type(field.dataType()) : field.dataType(),
                field.nullable());
            Column column = functions.col(number);
            // The encoder drops metadata, and later stages need such things as an indexer's labels.
            restored[i] = (isPacked ? functions.unwrap_udt(column) : column)
                              .as(field.name(), field.metadata());
        }
        StructType given = new StructType(Arrays.copyOf(inTask, ownCount));
        return dataset.toDF(given.fieldNames())
            .as(Encoders.row(given))
            .mapPartitions(function, Encoders.row(new StructType(inTask)))
            .select(restored);
    }
}
