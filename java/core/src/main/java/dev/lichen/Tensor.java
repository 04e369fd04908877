package dev.lichen;

import java.io.IOException;
import java.io.InputStream;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Elements in row-major order, and their shape.
 *
 * <p>A tensor is a view of the array or direct buffer that it was made from, so you may fill that
 * again between runs. A run copies an array, and reads a direct buffer where it lies. Without a
 * shape, a tensor has one axis; {@code reshape()} makes a scalar of one element.
 */
public final class Tensor extends Value {
    private final ElementType type;
    private final long[] shape;
    /** An array, or a direct buffer that begins with the first element. */
    private final Object elements;
    /** Of a direct buffer. */
    private final long address;

    Tensor(ElementType type, long[] shape, Object array) {
        this(type, shape, array, 0);
    }

    Tensor(ElementType type, long[] shape, Object elements, long address) {
        this.type = type;
        this.shape = shape;
        this.elements = elements;
        this.address = address;
    }

    /** A float32 tensor. */
    public static Tensor of(float[] elements, long... shape) {
        return of(ElementType.FLOAT32, elements, shape);
    }

    /** A float64 tensor. */
    public static Tensor of(double[] elements, long... shape) {
        return of(ElementType.FLOAT64, elements, shape);
    }

    /** An int32 tensor. */
    public static Tensor of(int[] elements, long... shape) {
        return of(ElementType.INT32, elements, shape);
    }

    /** An int64 tensor. */
    public static Tensor of(long[] elements, long... shape) {
        return of(ElementType.INT64, elements, shape);
    }

    /** A bool tensor. */
    public static Tensor of(boolean[] elements, long... shape) {
        return of(ElementType.BOOL, elements, shape);
    }

    /** A tensor of strings, which the model gets as UTF-8. */
    public static Tensor of(String[] elements, long... shape) {
        return of(ElementType.STRING, elements, shape);
    }

    /** A tensor of any type, from the kind of array that holds it: {@code byte[]} for UINT8. */
    public static Tensor of(ElementType type, Object array, long... shape) {
        int length = type.storage().requireArray(array, type);
        long[] sizes =
            shape.length == 0 ? new long[] {length / type.arrayLength(1)} : shape.clone();
        requireLength(sizes, type.arrayLength(count(sizes)), length, "elements");
        return new Tensor(type, sizes, array);
    }

    /** A view of the remaining bytes of a direct buffer, in the machine's byte order. */
    public static Tensor wrap(ElementType type, ByteBuffer buffer, long... shape) {
        if (type.bytes() == 0) {
            throw new IllegalArgumentException("a buffer cannot hold " + type + " elements");
        }
        Buffers.requireNativeOrder(buffer.order(), type);
        return wrap(type, buffer.slice(), 1, shape);
    }

    /** A float32 view of the remaining elements of a direct buffer, in the machine's byte order. */
    public static Tensor wrap(FloatBuffer buffer, long... shape) {
        Buffers.requireNativeOrder(buffer.order(), ElementType.FLOAT32);
        return wrap(ElementType.FLOAT32, buffer.slice(), Float.BYTES, shape);
    }

    /**
     * Reads the tensors in a NumPy .npy or .npz file or an ONNX TensorProto, by their names, in
     * order. One without a name has "". The stream is left open.
     */
    public static Map<String, Tensor> readAll(InputStream stream) throws IOException {
        Reply reply;
        try (Block bytes = Block.read(stream)) {
            reply = Request.to("open tensor file")
                        .integer(bytes.address())
                        .integer(bytes.size())
                        .send();
        }
        long file = reply.integer();
        try {
            Map<String, Tensor> tensors = new LinkedHashMap<>();
            for (long left = reply.integer(); left > 0; left--) {
                tensors.put(reply.text(), (Tensor) NativeValues.read(reply.integer()));
            }
            return tensors;
        } finally {
            Request.to("release tensor file").integer(file).send();
        }
    }

    @Override
    public Kind kind() {
        return Kind.TENSOR;
    }

    /** The type of the elements. */
    public ElementType type() {
        return type;
    }

    /** A copy of the size of each axis. */
    public long[] shape() {
        return shape.clone();
    }

    /** How many elements there are. */
    public long count() {
        return count(shape);
    }

    /** A view of the same elements. With no sizes, it is a scalar. */
    public Tensor reshape(long... sizes) {
        long[] copy = sizes.clone();
        requireLength(copy, count(copy), count(), "elements");
        return new Tensor(type, copy, elements, address);
    }

    /**
     * The same numbers in another type, or this tensor if it has that type. Floats round to the
     * nearest, and become integers by truncation; integers that do not fit wrap.
     */
    public Tensor convert(ElementType other) {
        if (other == type) {
            return this;
        }
        long converted = NativeValues.with(this, copy -> convert(copy, other));
        return (Tensor) NativeValues.take(converted);
    }

    /**
     * The tensor's own array if it is a {@code float[]}, and otherwise a {@linkplain #convert
     * converted} copy. The other kinds of array follow the same rule.
     */
    public float[] floats() {
        return (float[]) arrayLike(ElementType.FLOAT32);
    }

    /** As {@link #floats}. */
    public double[] doubles() {
        return (double[]) arrayLike(ElementType.FLOAT64);
    }

    /** As {@link #floats}. Any type that is held in bytes, such as UINT8, gives its bits. */
    public byte[] bytes() {
        return (byte[]) arrayLike(ElementType.INT8);
    }

    /** As {@link #floats}. Any type that is held in shorts, such as FLOAT16, gives its bits. */
    public short[] shorts() {
        return (short[]) arrayLike(ElementType.INT16);
    }

    /** As {@link #floats}. */
    public int[] ints() {
        return (int[]) arrayLike(ElementType.INT32);
    }

    /** As {@link #floats}. */
    public long[] longs() {
        return (long[]) arrayLike(ElementType.INT64);
    }

    /** As {@link #floats}. */
    public boolean[] booleans() {
        return (boolean[]) arrayLike(ElementType.BOOL);
    }

    /** The array of a tensor of strings. */
    public String[] strings() {
        if (type != ElementType.STRING) {
            throw new IllegalStateException("the tensor is " + this + ", and has no strings");
        }
        return (String[]) elements;
    }

    /** Such as "float32[1, 1000]". */
    @Override
    public String toString() {
        return type + Arrays.toString(shape);
    }

    static long count(long[] shape) {
        long count = 1;
        for (long size : shape) {
            if (size < 0 || (size > 0 && count > Long.MAX_VALUE / 16 / size)) {
                throw new IllegalArgumentException("the shape " + Arrays.toString(shape)
                    + " has a negative size, or is too large");
            }
            count *= size;
        }
        return count;
    }

    /** Not to be changed. */
    long[] sizes() {
        return shape;
    }

    long byteCount() {
        return count() * type.bytes();
    }

    boolean isDirect() {
        return elements instanceof Buffer;
    }

    long address() {
        return address;
    }

    void copyArrayTo(long destination) {
        Native.write(elements, destination, byteCount());
    }

    // The lock, here and below, keeps a direct buffer from being collected while it is read.
    @Override
    synchronized long toNative() {
        if (type == ElementType.STRING) {
            return NativeValues.createStrings(shape, strings());
        }
        if (isDirect()) {
            return NativeValues.createNumbers(type, shape, address);
        }
        try (Block copy = Block.copyOf(elements, byteCount())) {
            return NativeValues.createNumbers(type, shape, copy.address());
        }
    }

    private synchronized Object readBuffer() {
        Object array = type.newArray(count());
        Native.read(address, array, byteCount());
        return array;
    }

    private Object arrayLike(ElementType usual) {
        if (type.storage() != usual.storage()) {
            return convert(usual).elements;
        }
        return isDirect() ? readBuffer() : elements;
    }

    private static long convert(long tensor, ElementType type) {
        return Request.to("convert value").integer(tensor).integer(type.code()).send().integer();
    }

    private static Tensor wrap(ElementType type, Buffer slice, int unitBytes, long[] shape) {
        Buffers.requireDirect(slice);
        long bytes = (long) slice.remaining() * unitBytes;
        long[] sizes = shape.length == 0 ? new long[] {bytes / type.bytes()} : shape.clone();
        requireLength(sizes, count(sizes) * type.bytes(), bytes,
            "bytes between the buffer's position and its limit");
        return new Tensor(type, sizes, slice, Buffers.address(slice, unitBytes));
    }

    private static void requireLength(long[] shape, long needed, long given, String units) {
        if (needed != given) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " needs "
                + needed + " " + units + ", but there are " + given);
        }
    }
}
