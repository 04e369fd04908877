package dev.lichen;

import static dev.lichen.Fixtures.assertFails;
import static dev.lichen.Fixtures.assertThrown;
import static dev.lichen.Fixtures.floats;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ValuesTest {
    private static Value echo(Onnx.Message type, Value value) {
        try (Model model = Model.open(Onnx.identity(type))) {
            return model.run(value).value(0);
        }
    }

    private static Tensor echo(Tensor tensor) {
        Tensor result = (Tensor) echo(Onnx.tensor(tensor.type()), tensor);
        assertEquals(tensor.toString(), result.toString());
        return result;
    }

    private static void assertRefused(String words, Runnable action) {
        assertThrown(IllegalArgumentException.class, words, action::run);
    }

    @Test
    void eachKindOfArrayComesBack() {
        float[] floats = {1.5f, Float.NaN, -0f, 4};
        assertArrayEquals(floats, echo(Tensor.of(floats, 2, 2)).floats());
        double[] doubles = {Math.PI, 1e300};
        assertArrayEquals(doubles, echo(Tensor.of(doubles)).doubles());
        long[] longs = {Long.MIN_VALUE, 7};
        assertArrayEquals(longs, echo(Tensor.of(longs)).longs());
        int[] ints = {-3, 1 << 30};
        assertArrayEquals(ints, echo(Tensor.of(ints)).ints());
        boolean[] flags = {true, false, true};
        assertArrayEquals(flags, echo(Tensor.of(flags)).booleans());
        byte[] bytes = {-1, 2};
        assertArrayEquals(bytes, echo(Tensor.of(ElementType.UINT8, bytes)).bytes());
        short[] halves = {0x3C00, (short) 0xC000};
        assertArrayEquals(halves, echo(Tensor.of(ElementType.FLOAT16, halves)).shorts());
        assertArrayEquals(floats, echo(Tensor.of(ElementType.COMPLEX64, floats, 2)).floats());
    }

    @Test
    void stringsKeepEveryCharacter() {
        String[] strings = {"", "a\0b", "😀 東京", "12345678"};
        assertArrayEquals(strings, echo(Tensor.of(strings, 2, 2)).strings());
    }

    @Test
    void scalarsAndEmptyTensorsAreOrdinary() {
        assertArrayEquals(new long[0], echo(floats(3).reshape()).shape());
        assertEquals(0, echo(Tensor.of(new float[0], 2, 0)).count());
        assertEquals(0, echo(Tensor.of(new String[0])).count());
        assertEquals(0, echo(Tensor.wrap(ElementType.INT32, Fixtures.direct(0))).count());
    }

    @Test
    void otherTypesAreConvertedByValue() {
        Tensor bytes = Tensor.of(ElementType.UINT8, new byte[] {-1, 2});
        assertArrayEquals(new int[] {255, 2}, bytes.ints());
        Tensor halves = floats(1, -2).convert(ElementType.FLOAT16);
        assertArrayEquals(new short[] {0x3C00, (short) 0xC000}, halves.shorts());
        assertArrayEquals(new double[] {1, -2}, halves.doubles());
        assertThrown(LichenException.class, "string", () -> Tensor.of(new String[] {"1"}).floats());
    }

    @Test
    void aTensorIsAViewOfItsArray() {
        float[] elements = {1, 2};
        assertSame(elements, Tensor.of(elements).reshape(2, 1).floats());
    }

    @Test
    void aBufferIsReadFromItsPosition() {
        ByteBuffer bytes = Fixtures.direct(16);
        FloatBuffer buffer = bytes.asFloatBuffer().put(new float[] {1, 2, 3, 4});
        buffer.position(1).limit(3);
        assertArrayEquals(new float[] {2, 3}, echo(Tensor.wrap(buffer)).floats());
        bytes.position(12);
        assertArrayEquals(new long[] {4}, Tensor.wrap(ElementType.FLOAT32, bytes, 1, 1).longs());
    }

    @Test
    void containersComeBack() {
        Onnx.Message floats = Onnx.tensor(ElementType.FLOAT32);
        Value sequence = SequenceValue.of(Arrays.asList(floats(1), floats(2, 3)));
        List<Value> items = ((SequenceValue) echo(Onnx.sequence(floats), sequence)).items();
        assertEquals(2, items.size());
        assertArrayEquals(new float[] {2, 3}, ((Tensor) items.get(1)).floats());

        Value pairs = MapValue.of(Tensor.of(new String[] {"cat", "dog"}), floats(0.25f, 0.75f));
        MapValue map = (MapValue) echo(Onnx.map(ElementType.STRING, floats), pairs);
        assertArrayEquals(new String[] {"cat", "dog"}, map.keys().strings());
        assertArrayEquals(new float[] {0.25f, 0.75f}, map.values().floats());

        Onnx.Message optional = Onnx.optional(floats);
        assertFalse(((OptionalValue) echo(optional, OptionalValue.empty())).item().isPresent());
        Value item = ((OptionalValue) echo(optional, OptionalValue.of(floats(5)))).item().get();
        assertArrayEquals(new float[] {5}, ((Tensor) item).floats());
    }

    @Test
    void whatDoesNotFitItsShapeIsRefused() {
        assertRefused("needs 6 elements, but there are 4", () -> Tensor.of(new float[4], 2, 3));
        assertRefused("negative", () -> Tensor.of(new float[4], -2, -2));
        assertRefused("too large", () -> Tensor.of(new float[0], 1L << 32, 1L << 32));
        assertRefused("needs 1 elements", () -> floats(1, 2).reshape());
        assertRefused("held in byte[]", () -> Tensor.of(ElementType.UINT8, new float[1]));
        assertRefused(
            "needs 12 bytes", () -> Tensor.wrap(ElementType.INT32, Fixtures.direct(8), 3));
        long[] deep = new long[13];
        Arrays.fill(deep, 1);
        assertFails(LichenException.Code.LIMIT, "12", () -> echo(Tensor.of(new float[1], deep)));
    }

    @Test
    void buffersThatWouldBeMisreadAreRefused() {
        assertRefused(
            "nativeOrder", () -> Tensor.wrap(ElementType.FLOAT32, ByteBuffer.allocateDirect(4)));
        assertRefused("not direct", () -> Tensor.wrap(FloatBuffer.allocate(1)));
        ByteBuffer misaligned = Fixtures.direct(5);
        misaligned.position(1);
        assertThrown(LichenException.class, "align",
            () -> echo(Tensor.wrap(ElementType.FLOAT32, misaligned)));
    }

    @Test
    void theEnumsHaveTheHeadersNumbers() throws IOException {
        String header =
            String.join("\n", Files.readAllLines(Fixtures.ROOT.resolve("include/lichen.h")));
        for (ElementType type : ElementType.values()) {
            if (type.bytes() > 0) {
                Tensor wrong = Tensor.of(type, type.newArray(1));
                Onnx.Message strings = Onnx.tensor(ElementType.STRING);
                assertThrown(LichenException.class, type.toString(), () -> echo(strings, wrong));
            }
        }
        for (LichenException.Code code : LichenException.Code.values()) {
            String constant = "LICHEN_ERROR_" + code + " = " + code.ordinal();
            assertTrue(code == LichenException.Code.LIBRARY || header.contains(constant), constant);
        }
    }
}
