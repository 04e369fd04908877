package dev.lichen;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Filters and models that an image passes through, a tile at a time and without seams.
 *
 * <pre>{@code
 * try (Chain chain = Chain.of(Filters.gaussian(2), Filters.sobel())) {
 *     Pixels edges = chain.run(Pixels.of(samples, width, height));
 * }
 * }</pre>
 *
 * <p>It serves any number of images in turn, and keeps its plans and compiled kernels between them.
 * Calls from several threads take turns, except that {@link #cancel} and {@link #close} never wait.
 * Interrupting the thread that runs it cancels the run.
 */
public final class Chain implements AutoCloseable {
    // The numbers of lichen_chain_option.
    private static final int MEMORY_BYTES = 1;
    private static final int TILE_WIDTH = 2;
    private static final int TILE_HEIGHT = 3;
    private static final int TILE_DEPTH = 4;

    private final List<Filter> filters;
    private final Handle handle;
    private Progress progress = fraction -> true;
    private volatile Tiling tiling;
    private boolean isRunning;

    private Chain(Options options, List<Filter> filters) {
        this.filters = filters;
        Request request = Request.to("create chain");
        options.writeWithoutDataTo(request);
        long address = request.send().integer();
        List<Handle> models = new ArrayList<>();
        handle = new Handle(this, "chain", address, () -> {
            Request.to("release chain").integer(address).send();
            models.forEach(Handle::release);
        });
        try {
            for (int stage = 0; stage < filters.size(); stage++) {
                filters.get(stage).addTo(address, stage, models);
            }
        } catch (RuntimeException | Error failure) {
            handle.close();
            throw failure;
        }
    }

    /** A chain on all cores of the CPU. */
    public static Chain of(Filter... filters) {
        return of(new Options(), filters);
    }

    /** The options' threads and device are the filters'. A model keeps its own. */
    public static Chain of(Options options, Filter... filters) {
        return new Chain(options, Arrays.asList(filters.clone()));
    }

    /**
     * The most native memory for tiles and the work on them. The default, 0, is 1 GiB, though most
     * chains take far less.
     */
    public Chain memoryBudget(long bytes) {
        return set(MEMORY_BYTES, bytes);
    }

    /** The size of a tile of the output. Where one is 0, as by default, lichen chooses. */
    public Chain tileSize(int width, int height, int depth) {
        return set(TILE_WIDTH, width).set(TILE_HEIGHT, height).set(TILE_DEPTH, depth);
    }

    /** Has later runs report to {@code listener}, which may cancel them. */
    public synchronized Chain progress(Progress listener) {
        progress = Objects.requireNonNull(listener, "listener");
        return this;
    }

    /** What the result of such an image will be. It reads no pixels. */
    public synchronized ImageSpec plan(ImageSpec input) {
        requireIdle();
        long address = handle.acquire();
        try {
            Request request = Request.to("plan chain").integer(address);
            input.writeTo(request, 0);
            Reply reply = request.send();
            ImageSpec output = ImageSpec.read(reply);
            tiling = new Tiling(reply);
            return output;
        } finally {
            handle.release();
        }
    }

    /** Gives the result in new arrays. */
    public Pixels run(Pixels input) {
        Pixels output = Pixels.allocate(plan(input.spec()));
        run(input, output);
        return output;
    }

    /**
     * Writes the result to {@code output}, which has the {@linkplain #plan planned} type and size.
     * It may be the input, which is then copied. After a failure, part of it has been written.
     */
    public void run(Pixels input, Pixels output) {
        try {
            run((ImageSource) input, output);
        } catch (IOException undeclared) {
            throw new UncheckedIOException(undeclared);
        }
    }

    /** Streams an image of any size. Either end may be {@link Pixels}. */
    public void run(ImageSource source, ImageSink sink) throws IOException {
        ImageSpec inputSpec = source.spec();
        ImageSpec outputSpec = plan(inputSpec);
        if (sink instanceof Pixels) {
            Pixels output = (Pixels) sink;
            outputSpec = outputSpecOf(output, outputSpec);
            if (source instanceof Pixels && output.sharesArraysWith((Pixels) source)) {
                source = ((Pixels) source).copy();
            }
        }
        run(inputSpec, source, 0, outputSpec, Objects.requireNonNull(sink, "sink"), 0);
    }

    /**
     * Runs from the position of one direct buffer to that of another, with no copy. Samples lie as
     * in {@link Pixels}, slice after slice, in the machine's byte order.
     */
    public void run(ImageSpec spec, ByteBuffer input, ByteBuffer output) {
        ImageSpec outputSpec = plan(spec);
        Buffers.requireWritable(output);
        try (Block from = lend(input, spec); Block to = lend(output, outputSpec)) {
            run(spec, null, from.address(), outputSpec, null, to.address());
        } catch (IOException undeclared) {
            throw new UncheckedIOException(undeclared);
        }
    }

    /** How the last plan or run cut the image, with any warnings. */
    public Tiling tiling() {
        if (tiling == null) {
            throw new IllegalStateException("the chain has not planned or run yet");
        }
        return tiling;
    }

    /** Makes the run that is under way, if there is one, throw soon, with the code CANCELLED. */
    public void cancel() {
        handle.tellIfOpen("cancel chain");
    }

    /** A run that is under way finishes. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    private synchronized void run(ImageSpec inputSpec, ImageSource source, long inputAddress,
        ImageSpec outputSpec, ImageSink sink, long outputAddress) throws IOException {
        Callbacks callbacks = new Callbacks(filters, progress, source, inputSpec, sink, outputSpec);
        long address = handle.acquire();
        try {
            Request request = Request.to("run chain").integer(address);
            inputSpec.writeTo(request, inputAddress);
            outputSpec.writeTo(request, outputAddress);
            request.integer(sink == null ? 1 : sink.blockWidth());
            request.integer(sink == null ? 1 : sink.blockHeight());
            isRunning = true;
            tiling = new Tiling(request.send(callbacks));
        } finally {
            isRunning = false;
            handle.release();
            callbacks.rethrow();
        }
    }

    private synchronized Chain set(int option, long value) {
        requireIdle();
        handle.ask("set chain option", option, value);
        return this;
    }

    /** The library's chain is in the middle of a run while it calls back. */
    private void requireIdle() {
        if (isRunning) {
            throw new IllegalStateException("a chain cannot be used from its own callbacks");
        }
    }

    /** An output keeps a no-data value of its own. */
    private static ImageSpec outputSpecOf(Pixels output, ImageSpec planned) {
        if (!output.spec().hasLayoutOf(planned)) {
            throw new IllegalArgumentException(
                "the output is " + output + ", but the result is " + planned);
        }
        return output.spec().noData().isPresent() ? output.spec() : planned;
    }

    private static Block lend(ByteBuffer buffer, ImageSpec spec) {
        Buffers.requireDirect(buffer);
        Buffers.requireNativeOrder(buffer.order(), spec.type());
        Block block = Block.of(buffer.slice());
        if (block.size() < spec.byteCount()) {
            throw new IllegalArgumentException(
                spec + " takes " + spec.byteCount() + " bytes, but the buffer has " + block.size());
        }
        return block;
    }
}
