package dev.lichen;

import static dev.lichen.Fixtures.assertClose;
import static dev.lichen.Fixtures.assertFails;
import static dev.lichen.Fixtures.assertThrown;
import static dev.lichen.Fixtures.floats;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lichen.LichenException.Code;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpeningTest {
    private static final Path MODEL = Fixtures.DIGITS.resolve("digits.onnx");

    @TempDir Path folder;

    private static void assertClassifies(Model opened) throws IOException {
        try (Model model = opened) {
            Tensor input = Fixtures.tensors(Fixtures.DIGITS.resolve("input.npy")).get("");
            Tensor expected = Fixtures.tensors(Fixtures.DIGITS.resolve("expected.npy")).get("");
            assertClose(expected, model.run(input).get("probabilities"));
        }
    }

    private static byte[] withExternalWeights() {
        Onnx.Message pair = Onnx.tensor(ElementType.FLOAT32, 2);
        Onnx model = new Onnx().input("x", pair).output("y", pair).node("Mul", "x w", "y");
        return model.externalFloats("w", 2, "w.bin").toBytes();
    }

    @Test
    void fromPaths() throws IOException {
        assertClassifies(Model.open(MODEL));
        assertClassifies(Model.open(MODEL.toFile()));
        assertClassifies(Model.open(MODEL.toString(), new Options().mapFiles(false)));
    }

    @Test
    void withinLimits() throws IOException {
        Options tight = new Options().inflationLimit(1).expansionLimit(1);
        assertClassifies(Model.open(MODEL, tight.memoryLimit(64 << 20)));
        assertFails(Code.LIMIT, "limit of 1 KiB", () -> Model.open(MODEL, tight.memoryLimit(1024)));
    }

    @Test
    void fromAZipsFileSystem() throws IOException {
        URI zip = URI.create("jar:" + folder.resolve("models.zip").toUri());
        Map<String, String> creating = Collections.singletonMap("create", "true");
        try (FileSystem files = FileSystems.newFileSystem(zip, creating)) {
            assertClassifies(Model.open(Files.copy(MODEL, files.getPath("digits.onnx"))));
        }
    }

    @Test
    void fromBytesThatChangeAfterwards() throws IOException {
        byte[] content = Files.readAllBytes(MODEL);
        Model model = Model.open(content);
        Arrays.fill(content, (byte) 0);
        assertClassifies(model);
    }

    @Test
    void fromTheRemainderOfABuffer() throws IOException {
        byte[] content = Files.readAllBytes(MODEL);
        int size = content.length + 9;
        for (ByteBuffer buffer : Arrays.asList(Fixtures.direct(size), ByteBuffer.allocate(size))) {
            buffer.position(3);
            buffer.put(content).flip().position(3);
            assertClassifies(Model.open(buffer.asReadOnlyBuffer()));
            assertClassifies(Model.open(buffer));
            assertEquals(3, buffer.position());
        }
    }

    @Test
    void fromAStreamThatTrickles() throws IOException {
        InputStream stream = new ByteArrayInputStream(Files.readAllBytes(MODEL)) {
            @Override
            public synchronized int read(byte[] bytes, int offset, int length) {
                return super.read(bytes, offset, Math.min(length, 7));
            }
        };
        assertClassifies(Model.open(stream));
    }

    @Test
    void withExternalWeightsFromMemory() {
        byte[] weights = new byte[8];
        ByteBuffer direct = Fixtures.direct(8).putFloat(0, 3).putFloat(4, 5);
        direct.duplicate().get(weights);
        for (Options options : Arrays.asList(new Options().externalData("w.bin", weights),
                 new Options().externalData("w.bin", direct))) {
            try (Model model = Model.open(withExternalWeights(), options)) {
                assertArrayEquals(new float[] {6, 20}, model.run(floats(2, 4)).get(0).floats());
            }
        }
        assertThrown(LichenException.class, "w.bin", () -> Model.open(withExternalWeights()));
    }

    @Test
    void withADl4jNormalizer() throws IOException {
        Path fixtures = Fixtures.DL4J.resolve("1.0.0-beta7");
        Map<String, Tensor> saved =
            Fixtures.tensors(fixtures.resolve("standardize_normalized.npz"));
        Options options = new Options().normalize(true).dl4jVersion("1.0.0-beta7");
        try (Model model = Model.open(fixtures.resolve("standardize_normalized.zip"), options)) {
            assertEquals("dl4j", model.format());
            assertClose(saved.get("output0"), model.run(saved.get("input0")).get(0));
        }
    }

    @Test
    void onEachDevice() throws IOException {
        for (Device device : Device.list()) {
            assertTrue(device.selfTest() < 1e-4);
            Model model = Model.open(MODEL, new Options().device(device.name()));
            assertEquals(device.name(), model.newSession().device());
            assertClassifies(model);
        }
        assertEquals(Device.list().size() == 1, Device.whyNoOpenCl().isPresent());
    }

    @Test
    void theCpuTakesOverIfAllowed() throws IOException {
        Options missing = new Options().device("opencl:99");
        assertFails(Code.DEVICE, "opencl:99", () -> Model.open(MODEL, missing));
        Model model = Model.open(MODEL, missing.deviceFallback(true));
        assertTrue(model.newSession().deviceNote().isPresent());
        assertClassifies(model);
    }

    @Test
    void failuresCarryTheLibrarysMessage() {
        assertFails(Code.FILE, "нет.onnx", () -> Model.open(folder + "/нет.onnx"));
        assertFails(Code.FORMAT, "empty", () -> Model.open(new byte[0]));
        assertFails(Code.ARGUMENT, "-2", () -> Model.open(MODEL, new Options().threads(-2)));
        Onnx.Message floats = Onnx.tensor(ElementType.FLOAT32);
        Onnx odd = new Onnx().input("x", floats).output("y", floats).node("Odd", "x", "y");
        assertFails(Code.UNSUPPORTED, "Odd", () -> Model.open(odd.toBytes()));
        try (Model model = Model.open(odd.toBytes(), new Options().allowUnsupported(true))) {
            assertEquals("[Odd]", model.operators().toString());
            assertFalse(model.operators().get(0).isSupported());
        }
    }

    @Test
    void aPathIsNotCutShortAtANul() {
        assertThrown(IllegalArgumentException.class, "NUL", () -> Model.open(MODEL + "\0.txt"));
    }

    @Test
    void describesItself() {
        try (Model model = Model.open(MODEL, new Options().threads(3))) {
            ValueInfo input = model.inputs().get(0);
            assertEquals("image: float32[batch, 1, 8, 8]", input.toString());
            assertArrayEquals(new long[] {-1, 1, 8, 8}, input.shape());
            assertEquals(Optional.of("batch"), input.axisName(0));
            assertEquals(3, model.threads());
        }
        try (Model model = Model.open(Onnx.adder())) {
            assertEquals(-1, model.inputs().get(0).rank());
            assertEquals(Collections.singletonMap("clé", "🙂"), model.metadata());
            assertEquals("a test", model.properties().get("producer_name"));
        }
    }

    @Test
    void theJarIsOfTheLibrarysRelease() {
        assertEquals(Lichen.VERSION, Lichen.version());
    }
}
