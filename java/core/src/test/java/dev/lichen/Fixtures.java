package dev.lichen;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.function.Executable;

/** The repository's own models with others' results for them, and what the tests share. */
final class Fixtures {
    static final Path ROOT = Paths.get(System.getProperty("lichen.root"));
    static final Path DIGITS = ROOT.resolve("examples/digits");
    static final Path DL4J = ROOT.resolve("tests/dl4j/fixtures");
    /** Its signature "deposit" adds to a balance that begins as (10, 20); "interest" multiplies. */
    static final Path BANK = ROOT.resolve("tests/c/bank.tflite");

    private Fixtures() {}

    static Map<String, Tensor> tensors(Path file) throws IOException {
        try (InputStream stream = Files.newInputStream(file)) {
            return Tensor.readAll(stream);
        }
    }

    static Tensor floats(float... elements) {
        return Tensor.of(elements);
    }

    static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    static Pixels noise(ImageSpec spec) {
        Random random = new Random(1);
        Pixels pixels = Pixels.allocate(spec);
        forEachSample(spec, (x, y, z, band) -> pixels.set(x, y, z, band, random.nextInt(256)));
        return pixels;
    }

    /** The sample at the nearest place within the image. */
    static float nearest(Pixels pixels, int x, int y, int z, int band) {
        return pixels.get(Math.max(0, Math.min(x, pixels.spec().width() - 1)),
            Math.max(0, Math.min(y, pixels.spec().height() - 1)), z, band);
    }

    interface SampleAction {
        void visit(int x, int y, int z, int band);
    }

    interface SampleRule {
        double at(int x, int y, int z, int band);
    }

    static void assertSamples(SampleRule expected, Pixels actual, double tolerance) {
        forEachSample(actual.spec(), (x, y, z, band) -> {
            double wanted = expected.at(x, y, z, band);
            assertEquals(wanted, actual.get(x, y, z, band), tolerance * (1 + Math.abs(wanted)),
                () -> "band " + band + " of " + x + ", " + y + ", " + z);
        });
    }

    static void assertClose(Tensor expected, Tensor actual) {
        assertEquals(expected.toString(), actual.toString());
        assertArrayEquals(expected.floats(), actual.floats(), 1e-5f);
    }

    static void assertFails(LichenException.Code code, String words, Executable action) {
        assertEquals(code, assertThrown(LichenException.class, words, action).code());
    }

    static <T extends Throwable> T assertThrown(Class<T> type, String words, Executable action) {
        T failure = assertThrows(type, action);
        assertTrue(failure.getMessage().contains(words), failure.getMessage());
        return failure;
    }

    private static void forEachSample(ImageSpec spec, SampleAction action) {
        for (int z = 0; z < spec.depth(); z++) {
            for (int y = 0; y < spec.height(); y++) {
                for (int x = 0; x < spec.width(); x++) {
                    for (int band = 0; band < spec.bands(); band++) {
                        action.visit(x, y, z, band);
                    }
                }
            }
        }
    }
}
