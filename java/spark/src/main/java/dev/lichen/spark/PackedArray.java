package dev.lichen.spark;

import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.SQLUserDefinedType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * An array of floats or doubles, perhaps nested, in the form that Spark holds it in. As an ordinary
 * field of a row, each of its elements would be boxed, which takes as long as a small network.
 *
 * <p>It is public only for the code that Spark generates, and is no part of lichen's interface.
 */
@SQLUserDefinedType(udt = PackedArray.Type.class)
public final class PackedArray {
    private final ArrayData data;

    private PackedArray(ArrayData data) {
        this.data = data;
    }

    /** Has Spark hand a column over as it is, and take it back so. */
    public static final class Type extends UserDefinedType<PackedArray> {
        private static final long serialVersionUID = 1;

        private final DataType column;

        /** For generated code, which only converts. */
        public Type() {
            this(null);
        }

        Type(DataType column) {
            this.column = column;
        }

        @Override
        public DataType sqlType() {
            return column;
        }

        @Override
        public Object serialize(PackedArray array) {
            return array.data;
        }

        /**
         * Spark uses the memory again for the next row. Before 3.5.2, its copy could lose nulls.
         */
        @Override
        public PackedArray deserialize(Object data) {
            return new PackedArray(((ArrayData) data).copy());
        }

        @Override
        public Class<PackedArray> userClass() {
            return PackedArray.class;
        }
    }

    static boolean suits(DataType column) {
        if (!(column instanceof ArrayType)) {
            return false;
        }
        DataType item = ((ArrayType) column).elementType();
        return item.equals(DataTypes.FloatType) || item.equals(DataTypes.DoubleType) || suits(item);
    }

    int length() {
        return data.numElements();
    }

    /** One of the arrays within, or null. */
    PackedArray item(int index) {
        return data.isNullAt(index) ? null : new PackedArray(data.getArray(index));
    }

    void addTo(Elements elements, DataType type) throws InvalidRowException {
        for (int i = 0; i < data.numElements(); i++) {
            if (data.isNullAt(i)) {
                throw elements.isNull(i);
            }
        }
        if (type.equals(DataTypes.FloatType)) {
            elements.addReals(data.toFloatArray());
        } else {
            elements.addReals(data.toDoubleArray());
        }
    }
}
