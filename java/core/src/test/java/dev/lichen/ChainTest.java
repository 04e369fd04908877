package dev.lichen;

import static dev.lichen.Fixtures.assertFails;
import static dev.lichen.Fixtures.assertSamples;
import static dev.lichen.Fixtures.assertThrown;
import static dev.lichen.Fixtures.nearest;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lichen.LichenException.Code;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChainTest {
    private static final ImageSpec SPEC = ImageSpec.of(ElementType.UINT8, 70, 45);
    private static final Pixels NOISE = Fixtures.noise(SPEC);

    private static Fixtures.SampleRule highestAround(Pixels image) {
        return (x, y, z, band) -> {
            float highest = 0;
            for (int tap = 0; tap < 9; tap++) {
                highest =
                    Math.max(highest, nearest(image, x + tap % 3 - 1, y + tap / 3 - 1, z, band));
            }
            return highest;
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"UINT8", "UINT16", "FLOAT32"})
    void stacksWithBandsAreFilteredInTiles(ElementType type) {
        Pixels image = Fixtures.noise(ImageSpec.of(type, 70, 45).withDepth(3).withBands(2));
        try (Chain chain = Chain.of(Filters.maximum(1)).tileSize(32, 16, 2)) {
            assertSamples(highestAround(image), chain.run(image), 0);
            assertTrue(chain.tiling().tileCount() >= 9);
        }
    }

    @Test
    void theOutputMayBeTheInput() {
        Pixels image = NOISE.copy();
        try (Chain chain = Chain.of(Filters.maximum(1)).tileSize(16, 16, 1)) {
            chain.run(image, image);
        }
        assertSamples(highestAround(NOISE), image, 0);
    }

    @Test
    void directBuffersNeedNoArrays() {
        ByteBuffer input = Fixtures.direct(70 * 45);
        ByteBuffer output = Fixtures.direct(70 * 45);
        input.duplicate().put(NOISE.bytes(0));
        try (Chain chain = Chain.of(Filters.maximum(1))) {
            chain.run(SPEC, input, output);
            assertThrown(IllegalArgumentException.class, "takes 3150 bytes",
                () -> chain.run(SPEC, input, Fixtures.direct(3149)));
        }
        Pixels result = Pixels.allocate(SPEC);
        output.get(result.bytes(0));
        assertSamples(highestAround(NOISE), result, 0);
    }

    @Test
    void anImageStreamsInTheSinksBlocks() throws IOException {
        Pixels result = Pixels.allocate(SPEC);
        ImageSource source = new ImageSource() {
            @Override
            public ImageSpec spec() {
                return SPEC;
            }

            @Override
            public void read(Region region, Pixels tile) {
                NOISE.read(region, tile);
            }
        };
        List<Integer> columns = new ArrayList<>();
        ImageSink sink = new ImageSink() {
            @Override
            public void write(Region region, Pixels tile) {
                columns.add(region.x());
                result.write(region, tile);
            }

            @Override
            public int blockWidth() {
                return 24;
            }
        };
        try (Chain chain = Chain.of(Filters.maximum(1)).tileSize(20, 45, 1)) {
            chain.run(source, sink);
        }
        assertEquals(Arrays.asList(0, 24, 48), columns);
        assertSamples(highestAround(NOISE), result, 0);
    }

    @Test
    void whatASinkThrowsComesOutAsItIs() {
        IOException full = new IOException("the disk is full");
        try (Chain chain = Chain.of(Filters.maximum(1))) {
            ImageSink sink = (region, tile) -> {
                throw full;
            };
            assertSame(full, assertThrows(IOException.class, () -> chain.run(NOISE, sink)));
            assertSamples(highestAround(NOISE), chain.run(NOISE), 0);
        }
    }

    @Test
    void aFunctionSeesItsHaloAndMayChangeTheType() {
        Filter slopes = Filters.function(2, ElementType.FLOAT32, 2, tile -> {
            Region region = tile.region();
            for (int y = region.y(); y < region.y() + region.height(); y++) {
                for (int x = region.x(); x < region.x() + region.width(); x++) {
                    tile.set(x, y, 0, tile.get(x + 2, y) - tile.get(x - 2, y));
                    tile.set(x, y, 1, tile.get(x, y + 2) - tile.get(x, y - 2));
                }
            }
        });
        Fixtures.SampleRule expected = (x, y, z, band) -> {
            int right = 2 - 2 * band;
            int down = 2 * band;
            return nearest(NOISE, x + right, y + down, 0, 0)
                - nearest(NOISE, x - right, y - down, 0, 0);
        };
        try (Chain chain = Chain.of(slopes).tileSize(32, 16, 1)) {
            assertEquals(ImageSpec.of(ElementType.FLOAT32, 70, 45).withBands(2), chain.plan(SPEC));
            assertSamples(expected, chain.run(NOISE), 0);
        }
    }

    @Test
    void aFunctionRunsOnSeveralThreadsAndMayThrowOnAny() {
        Thread caller = Thread.currentThread();
        Set<String> names = ConcurrentHashMap.newKeySet();
        CountDownLatch workerHasRun = new CountDownLatch(1);
        Filter filter = Filters.function(0, tile -> {
            names.add(Thread.currentThread().getName());
            if (Thread.currentThread() != caller) {
                workerHasRun.countDown();
                throw new ArithmeticException("from a worker");
            }
            awaitQuietly(workerHasRun);
        });
        Pixels large = Pixels.allocate(ImageSpec.of(ElementType.UINT8, 600, 600));
        assertThrown(ArithmeticException.class, "from a worker",
            () -> filter.apply(large, new Options().threads(2)));
        assertTrue(names.contains("lichen worker"), names.toString());
    }

    @Test
    void progressRisesAndMayCancel() {
        List<Double> fractions = new ArrayList<>();
        try (Chain chain = Chain.of(Filters.sobel()).tileSize(16, 16, 1)) {
            chain.progress(fraction -> fractions.add(fraction) && fraction < 0.5);
            assertFails(Code.CANCELLED, "cancel", () -> chain.run(NOISE));
        }
        assertTrue(fractions.size() > 2);
        assertEquals(fractions.stream().sorted().collect(Collectors.toList()), fractions);
    }

    @Test
    void anInterruptCancels() {
        Thread.currentThread().interrupt();
        assertFails(Code.CANCELLED, "cancel", () -> Filters.sobel().apply(NOISE));
        assertTrue(Thread.interrupted());
    }

    @Test
    void aChainMayBeClosedButNotRunFromItsCallback() {
        Chain chain = Chain.of(Filters.maximum(1)).tileSize(16, 16, 1);
        chain.progress(fraction -> chain.run(NOISE) != null);
        assertThrown(IllegalStateException.class, "own callbacks", () -> chain.run(NOISE));
        chain.progress(fraction -> {
            chain.close();
            return true;
        });
        assertSamples(highestAround(NOISE), chain.run(NOISE), 0);
        assertThrown(IllegalStateException.class, "closed", () -> chain.run(NOISE));
    }

    @Test
    void aModelsStageOutlivesTheModel() {
        Onnx.Message type = Onnx.tensor(ElementType.FLOAT32, 1, 1, -1, -1);
        Onnx squarer = new Onnx().input("x", type).output("y", type).node("Mul", "x x", "y");
        Model model = Model.open(squarer.toBytes());
        try (Chain chain = Chain.of(Filters.model(model).with("layout", "nchw"))) {
            model.close();
            assertSamples((x, y, z, band) -> Math.pow(NOISE.get(x, y), 2), chain.run(NOISE), 0);
        }
        assertThrown(IllegalStateException.class, "closed", () -> Chain.of(Filters.model(model)));
    }

    @Test
    void noDataIsCarriedOver() {
        ImageSpec spec = ImageSpec.of(ElementType.FLOAT32, 5, 1).withNoData(-9);
        Pixels result = Filters.mean(1).apply(Pixels.of(spec, new float[] {-9, 3, 3, 3, 3}));
        assertEquals(spec, result.spec());
        assertArrayEquals(new float[] {-9, -9, 3, 3, 3}, result.floats(0), 1e-6f);
    }

    @Test
    void everyFilterHasAMethodThatRuns() {
        Tensor kernel = Tensor.of(new float[] {1, 2, 1}, 1, 3);
        List<Filter> filters = Arrays.asList(Filters.sobel(), Filters.gaussian(1.5),
            Filters.convolve(kernel), Filters.mean(1), Filters.variance(1), Filters.median(1),
            Filters.minimum(1), Filters.maximum(1), Filters.gabor(), Filters.lbp(8, 1),
            Filters.haralick(2), Filters.richardsonLucy(kernel, 2), Filters.normalize(),
            Filters.argmax(), Filters.expression("a * k").withParameter("k", 2));
        Pixels scores = Fixtures.noise(SPEC.withBands(2));
        filters.forEach(filter -> assertEquals(70, filter.apply(scores).spec().width()));
        Stream<String> names =
            Stream.concat(filters.stream().map(Filter::name), Stream.of("opencl"));
        assertEquals(Filters.list().stream().map(FilterInfo::name).collect(Collectors.toSet()),
            names.collect(Collectors.toSet()));
    }

    @Test
    void aKernelRunsOnOpenCl() {
        String source = "__kernel void shift(__global const float *input, __global float *output,"
            + " int width, int height, float gain) {"
            + " int x = get_global_id(0), y = get_global_id(1);"
            + " output[y * width + x] = gain * input[lichen_at(x + 1, y)]; }";
        Filter filter = Filters.opencl(source, 1).withParameter("gain", 3);
        assertSamples((x, y, z, band)
                          -> 3 * nearest(NOISE, x + 1, y, 0, 0),
            filter.apply(NOISE, new Options().device("opencl")), 0);
    }

    @Test
    void mistakesAreNamed() {
        assertFails(Code.ARGUMENT, "blur", () -> Chain.of(Filters.named("blur")));
        assertFails(Code.ARGUMENT, "sigma", () -> Filters.gaussian(-1).apply(NOISE));
        assertThrown(
            IllegalArgumentException.class, "the array has 5", () -> Pixels.of(new byte[5], 2, 3));
        try (Chain chain = Chain.of(Filters.variance(1))) {
            assertThrown(IllegalArgumentException.class, "the result is 70x45x1 float32",
                () -> chain.run(NOISE, Pixels.allocate(SPEC)));
            assertThrown(LichenException.class, "budget", () -> chain.memoryBudget(10).run(NOISE));
        }
    }

    private static void awaitQuietly(CountDownLatch latch) {
        try {
            latch.await(10, TimeUnit.SECONDS);
        } catch (InterruptedException interrupt) {
            throw new IllegalStateException(interrupt);
        }
    }
}
