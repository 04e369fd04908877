package dev.lichen.spark;

import dev.lichen.ElementType;
import dev.lichen.Picture;
import dev.lichen.PictureRecipe;
import dev.lichen.Tensor;
import dev.lichen.Value;
import dev.lichen.ValueInfo;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import scala.collection.Iterator;
import scala.collection.Seq;

/** Turns a column's values into one of the model's inputs. */
final class InputColumn {
    private static final long MOST_ELEMENTS = Integer.MAX_VALUE - 8;
    private static final int MOST_CHANNELS = 4;

    private final String name;
    private final int index;
    private final ValueInfo input;
    /** Null unless the column holds pictures. */
    private final PictureRecipe recipe;
    /** How many axes a value has: 0 for a scalar, and 1 for a vector. */
    private final int depth;
    private final DataType elementType;
    private final boolean hasBatchAxis;
    private final RowShape rowShape;

    InputColumn(Settings settings, String name, ValueInfo input) {
        this.name = name;
        this.input = input;
        index = indexOf(settings.schema, name);
        DataType type = settings.schema.fields()[index].dataType();
        recipe = Pictures.areHeldBy(type) ? settings.pictureRecipe() : null;

        int levels = 0;
        DataType element = type;
        while (element instanceof ArrayType) {
            element = ((ArrayType) element).elementType();
            levels++;
        }
        if (element.equals(SQLDataTypes.VectorType())) {
            element = DataTypes.DoubleType;
            levels++;
        }
        depth = levels;
        elementType = element;
        hasBatchAxis =
            input.rank() < 0 || (recipe == null ? input.rank() > depth : takesPictureBatch(input));
        rowShape = new RowShape(input, hasBatchAxis);

        boolean fits =
            recipe == null ? takes(element) && rowShape.canTake(depth) : takes(DataTypes.FloatType);
        if (!fits) {
            throw new IllegalArgumentException("the column '" + name + "' is " + type.simpleString()
                + ", which cannot feed the input " + input);
        }
        if (recipe != null) {
            // A recipe that does not suit the input fails here, and not in the job.
            Picture.ofArgb(new int[1], 1, 1).toTensor(recipe, input);
        }
    }

    String inputName() {
        return input.name();
    }

    boolean hasBatchAxis() {
        return hasBatchAxis;
    }

    long fixedRows() {
        return hasBatchAxis && input.rank() > 0 ? input.shape()[0] : Layout.ANY;
    }

    boolean isNullIn(Row row) {
        return row.isNullAt(index);
    }

    Cell read(Row row) throws InvalidRowException {
        try {
            return recipe == null ? readElements(row.get(index)) : readPicture(row.get(index));
        } catch (InvalidRowException failure) {
            throw new InvalidRowException("the column '" + name + "' does not fit the input "
                + input + ": " + failure.getMessage());
        }
    }

    /** Joins cells of one shape. The last is repeated until there are {@code rows}. */
    Tensor stack(List<Cell> cells, int rows) {
        Cell first = cells.get(0);
        if (!hasBatchAxis) {
            return Elements.toTensor(first.elements, input.type(), first.shape);
        }
        int count = first.count();
        Class<?> javaType = first.elements.getClass().getComponentType();
        Object all = Array.newInstance(javaType, Math.multiplyExact(rows, count));
        for (int row = 0; row < rows; row++) {
            Cell cell = cells.get(Math.min(row, cells.size() - 1));
            System.arraycopy(cell.elements, 0, all, row * count, count);
        }
        long[] shape = new long[1 + first.shape.length];
        shape[0] = rows;
        System.arraycopy(first.shape, 0, shape, 1, first.shape.length);
        return Elements.toTensor(all, input.type(), shape);
    }

    private boolean takes(DataType element) {
        ElementType type = input.type();
        if (input.kind() != Value.Kind.TENSOR || type == ElementType.COMPLEX64
            || type == ElementType.COMPLEX128) {
            return false;
        }
        if (type == ElementType.STRING) {
            return element.equals(DataTypes.StringType);
        }
        return element instanceof NumericType || element.equals(DataTypes.BooleanType);
    }

    private Cell readPicture(Object value) throws InvalidRowException {
        Tensor tensor = Pictures.read(value).toTensor(recipe, input);
        long[] shape = tensor.shape();
        return new Cell(Elements.arrayOf(tensor),
            Arrays.copyOfRange(shape, hasBatchAxis ? 1 : 0, shape.length));
    }

    private Cell readElements(Object value) throws InvalidRowException {
        long[] given = new long[depth];
        long count = 1;
        Object first = value;
        for (int axis = 0; axis < depth; axis++) {
            given[axis] = count == 0 ? 0 : length(first);
            count *= given[axis];
            if (count > MOST_ELEMENTS) {
                throw new InvalidRowException("it has more than " + MOST_ELEMENTS + " elements");
            }
            if (count > 0 && axis + 1 < depth) {
                first = first instanceof PackedArray ? ((PackedArray) first).item(0)
                                                     : ((Seq<?>) first).apply(0);
            }
        }
        long[] shape = rowShape.fit(given);
        Elements elements = new Elements(input, (int) count);
        gather(value, given, 0, elements);
        return new Cell(elements.array(), shape);
    }

    /** True of [n, 784] and [n, 28, 28] too, but not of [height, width, 3]. */
    private static boolean takesPictureBatch(ValueInfo input) {
        long[] shape = input.shape();
        if (shape.length == 2 || shape.length == 3) {
            boolean mayCountRows = shape[0] == Layout.ANY || shape[0] == 1;
            return mayCountRows
                && shape[shape.length - 1] > (shape.length == 3 ? MOST_CHANNELS : 0);
        }
        return shape.length == 4;
    }

    private void gather(Object value, long[] shape, int axis, Elements elements)
        throws InvalidRowException {
        if (axis == shape.length) {
            elements.add(value);
        } else if (length(value) != shape[axis]) {
            throw new InvalidRowException(
                "it has arrays of both " + shape[axis] + " and " + length(value) + " side by side");
        } else if (value instanceof Vector) {
            elements.addReals(((Vector) value).toArray());
        } else if (value instanceof PackedArray && axis + 1 == shape.length) {
            ((PackedArray) value).addTo(elements, elementType);
        } else if (value instanceof PackedArray) {
            for (int i = 0; i < shape[axis]; i++) {
                gather(((PackedArray) value).item(i), shape, axis + 1, elements);
            }
        } else {
            for (Iterator<?> items = ((Seq<?>) value).iterator(); items.hasNext();) {
                gather(items.next(), shape, axis + 1, elements);
            }
        }
    }

    private static int length(Object value) throws InvalidRowException {
        if (value == null) {
            throw new InvalidRowException("one of its arrays is null");
        }
        if (value instanceof PackedArray) {
            return ((PackedArray) value).length();
        }
        return value instanceof Vector ? ((Vector) value).size() : ((Seq<?>) value).length();
    }

    /** Like Spark, it ignores case; but the exact spelling wins. */
    private static int indexOf(StructType schema, String name) {
        List<String> names = Arrays.asList(schema.fieldNames());
        String[] matches = names.stream()
                               .filter(names.contains(name) ? name::equals : name::equalsIgnoreCase)
                               .toArray(String[] ::new);
        if (matches.length != 1) {
            throw new IllegalArgumentException("there is "
                + (matches.length == 0 ? "no" : "more than one") + " column '" + name + "' among "
                + names);
        }
        return names.indexOf(matches[0]);
    }
}
