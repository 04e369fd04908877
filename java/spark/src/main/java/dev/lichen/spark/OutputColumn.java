package dev.lichen.spark;

import dev.lichen.ElementType;
import dev.lichen.MapValue;
import dev.lichen.SequenceValue;
import dev.lichen.Tensor;
import dev.lichen.Value;
import dev.lichen.ValueInfo;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import scala.collection.JavaConverters;

/** Cuts one of the model's outputs into a column's values. */
final class OutputColumn {
    private enum Form { NESTED, FLAT, VECTOR, MAP }

    private final String outputName;
    /** Null for an intermediate value, which a model does not declare. */
    private final ValueInfo output;
    private final boolean hasBatchAxis;
    private final boolean allowsBatches;
    private final Form form;
    private final DataType elementType;
    private final StructField field;

    OutputColumn(String column, String outputName, ValueInfo output, boolean isBatched,
        long fixedRows, boolean prefersVector) {
        this.outputName = outputName;
        this.output = output;
        int rank = output == null ? -1 : output.rank();
        if (output != null && output.kind() != Value.Kind.TENSOR) {
            ValueInfo map = requireMaps(output);
            form = Form.MAP;
            hasBatchAxis = true;
            allowsBatches = isBatched;
            elementType = sparkType(map.item().get().type());
            field = field(column, DataTypes.createMapType(sparkType(map.type()), elementType));
            return;
        }

        long first = rank > 0 ? output.shape()[0] : Layout.ANY;
        // Beside a batch of one, a size that varies counts something else, such as detections.
        boolean followsRows = first == fixedRows || (first == Layout.ANY && fixedRows > 1);
        allowsBatches = isBatched && rank != 0 && followsRows;
        hasBatchAxis = allowsBatches || (isBatched && first == 1 && fixedRows == Layout.ANY);

        boolean isReal = output == null || output.scale() != 0;
        DataType own = isReal ? DataTypes.FloatType : sparkType(output.type());
        int depth = hasBatchAxis ? rank - 1 : rank;
        boolean isFloating = own.equals(DataTypes.FloatType) || own.equals(DataTypes.DoubleType);
        if (prefersVector && isFloating && (rank < 0 || depth > 0)) {
            form = Form.VECTOR;
            elementType = DataTypes.DoubleType;
            field = field(column, SQLDataTypes.VectorType());
        } else {
            form = rank < 0 ? Form.FLAT : Form.NESTED;
            elementType = own;
            field = field(column, arrayType(own, rank < 0 ? 1 : depth));
        }
    }

    String outputName() {
        return outputName;
    }

    StructField field() {
        return field;
    }

    boolean allowsBatches() {
        return allowsBatches;
    }

    /** The values of the first {@code wanted} of a run's rows. */
    Object[] split(Value value, int rows, int wanted) {
        Object[] values = new Object[wanted];
        if (form == Form.MAP) {
            List<Value> maps = ((SequenceValue) value).items();
            requireRows(maps.size() == rows, value, rows);
            Arrays.setAll(values, row -> toMap((MapValue) maps.get(row)));
            return values;
        }

        if (!(value instanceof Tensor)) {
            throw new IllegalArgumentException("'" + outputName + "' is no tensor, but " + value);
        }
        Tensor tensor = (Tensor) value;
        long[] shape = tensor.shape();
        if (form == Form.NESTED && shape.length != output.rank()) {
            throw new IllegalArgumentException(
                "the model declares the output " + output + ", but gave " + tensor);
        }
        requireRows(!hasBatchAxis || (shape.length > 0 && shape[0] == rows), value, rows);
        int count = (int) (tensor.count() / (hasBatchAxis ? rows : 1));
        long[] rowShape = form == Form.NESTED
            ? Arrays.copyOfRange(shape, hasBatchAxis ? 1 : 0, shape.length)
            : new long[] {count};
        Object elements = elements(tensor, elementType);
        for (int row = 0; row < wanted; row++) {
            Object cell = nest(elements, row * count, count, rowShape, 0);
            values[row] = form == Form.VECTOR ? Vectors.dense((double[]) cell) : cell;
        }
        return values;
    }

    private void requireRows(boolean hasThem, Value value, int rows) {
        if (!hasThem) {
            throw new IllegalArgumentException("the output '" + outputName + "' is " + value
                + " for " + rows
                + " rows; if its first axis is not the batch, set keepBatchAxis");
        }
    }

    private Object toMap(MapValue map) {
        Object keys = elements(map.keys(), sparkType(map.keys().type()));
        Object values = elements(map.values(), elementType);
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int i = 0; i < Array.getLength(keys); i++) {
            entries.put(Array.get(keys, i), Array.get(values, i));
        }
        return JavaConverters.mapAsScalaMap(entries);
    }

    private Object elements(Tensor tensor, DataType type) {
        Tensor real = output == null || output.scale() == 0 ? tensor : dequantise(tensor);
        if (type.equals(DataTypes.FloatType)) {
            return real.floats();
        } else if (type.equals(DataTypes.DoubleType)) {
            return real.doubles();
        } else if (type.equals(DataTypes.IntegerType)) {
            return real.ints();
        } else if (type.equals(DataTypes.LongType)) {
            return real.longs();
        }
        return type.equals(DataTypes.BooleanType) ? real.booleans() : real.strings();
    }

    private Tensor dequantise(Tensor tensor) {
        double[] numbers = tensor.doubles();
        Arrays.setAll(numbers, i -> (numbers[i] - output.zeroPoint()) * output.scale());
        return Tensor.of(numbers);
    }

    /** Gives {@code count} elements as a scalar, an array or arrays of arrays. */
    private static Object nest(Object elements, int start, int count, long[] shape, int axis) {
        if (axis == shape.length) {
            return Array.get(elements, start);
        }
        if (axis == shape.length - 1) {
            Object part = Array.newInstance(elements.getClass().getComponentType(), count);
            System.arraycopy(elements, start, part, 0, count);
            return part;
        }
        Object[] items = new Object[(int) shape[axis]];
        for (int i = 0; i < items.length; i++) {
            int each = count / items.length;
            items[i] = nest(elements, start + i * each, each, shape, axis + 1);
        }
        return items;
    }

    /** Of all containers, only ZipMap's sequence is known to have an item for each row. */
    private static ValueInfo requireMaps(ValueInfo output) {
        return output.item()
            .filter(item -> output.kind() == Value.Kind.SEQUENCE && item.kind() == Value.Kind.MAP)
            .orElseThrow(() -> cannotHold(output));
    }

    private DataType sparkType(ElementType type) {
        switch (type) {
            case STRING:
                return DataTypes.StringType;
            case BOOL:
                return DataTypes.BooleanType;
            case FLOAT64:
                return DataTypes.DoubleType;
            case INT64:
            case UINT32:
            case UINT64:
                return DataTypes.LongType;
            case COMPLEX64:
            case COMPLEX128:
                throw cannotHold(output);
            default:
                return Elements.isInteger(type) ? DataTypes.IntegerType : DataTypes.FloatType;
        }
    }

    private static IllegalArgumentException cannotHold(ValueInfo output) {
        return new IllegalArgumentException("no column can hold the output " + output);
    }

    private static DataType arrayType(DataType element, int depth) {
        return depth == 0 ? element
                          : DataTypes.createArrayType(arrayType(element, depth - 1), false);
    }

    private static StructField field(String name, DataType type) {
        return DataTypes.createStructField(name, type, true);
    }
}
