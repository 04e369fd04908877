package dev.lichen;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/**
 * Answers the library during one run of a chain; java/native/callbacks.c asks. Users' code gets
 * copies in Java's arrays, so nothing that it does or keeps can harm the process.
 */
final class Callbacks implements Predicate<long[]> {
    private static final int READ = 0;
    private static final int WRITE = 1;
    private static final int REPORT = 2;
    /** A region takes six numbers, and the address of its pixels follows. */
    private static final int REGION_NUMBERS = 6;

    private final List<Filter> filters;
    private final Progress progress;
    private final ImageSource source;
    private final ImageSpec inputSpec;
    private final ImageSink sink;
    private final ImageSpec outputSpec;
    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

    // Most tiles have the size of the one before.
    private Pixels lastRead;
    private Pixels lastWritten;

    /** The source and the sink are null where the library has the pixels' address. */
    Callbacks(List<Filter> filters, Progress progress, ImageSource source, ImageSpec inputSpec,
        ImageSink sink, ImageSpec outputSpec) {
        this.filters = filters;
        this.progress = progress;
        this.source = source;
        this.inputSpec = inputSpec;
        this.sink = sink;
        this.outputSpec = outputSpec;
    }

    @Override
    public boolean test(long[] question) {
        try {
            if (question[0] == REPORT) {
                return !Thread.currentThread().isInterrupted()
                    && progress.update(Double.longBitsToDouble(question[1]));
            }
            if (question[0] == READ) {
                read(region(question, 1), question[1 + REGION_NUMBERS]);
            } else if (question[0] == WRITE) {
                write(region(question, 1), question[1 + REGION_NUMBERS]);
            } else {
                compute(question);
            }
            return true;
        } catch (Throwable failure) {
            firstFailure.compareAndSet(null, failure);
            return false;
        }
    }

    /** Throws what users' code threw, if it did. */
    void rethrow() throws IOException {
        Throwable failure = firstFailure.get();
        if (failure instanceof IOException) {
            throw (IOException) failure;
        }
        if (failure instanceof RuntimeException) {
            throw (RuntimeException) failure;
        }
        if (failure instanceof Error) {
            throw (Error) failure;
        }
        if (failure != null) {
            // Kotlin and Scala throw checked exceptions without declaring them.
            throw new IllegalStateException(failure);
        }
    }

    private void read(Region region, long address) throws IOException {
        if (source instanceof Pixels) {
            ((Pixels) source).transfer(region, address, false);
            return;
        }
        lastRead = reuse(lastRead, inputSpec.cutTo(region));
        source.read(region, lastRead);
        transferAll(lastRead, address, false);
    }

    private void write(Region region, long address) throws IOException {
        if (sink instanceof Pixels) {
            ((Pixels) sink).transfer(region, address, true);
            return;
        }
        lastWritten = reuse(lastWritten, outputSpec.cutTo(region));
        transferAll(lastWritten, address, true);
        sink.write(region, lastWritten);
    }

    /** After the stage's number, each side has its type, its bands, its region and its address. */
    private void compute(long[] question) {
        int inputAt = 4;
        int outputAt = inputAt + REGION_NUMBERS + 3;
        Pixels input = allocate(question, inputAt);
        Pixels output = allocate(question, outputAt);
        transferAll(input, question[inputAt + REGION_NUMBERS], true);
        Tile tile = new Tile(region(question, inputAt), input, region(question, outputAt), output);
        filters.get((int) question[1]).function().compute(tile);
        transferAll(output, question[outputAt + REGION_NUMBERS], false);
    }

    private static Pixels allocate(long[] question, int regionAt) {
        Region region = region(question, regionAt);
        ElementType type = ElementType.ofCode(question[regionAt - 2]);
        ImageSpec spec = ImageSpec.of(type, region.width(), region.height());
        return Pixels.allocate(spec.withBands((int) question[regionAt - 1]));
    }

    private static Region region(long[] question, int at) {
        return new Region((int) question[at], (int) question[at + 1], (int) question[at + 2],
            (int) question[at + 3], (int) question[at + 4], (int) question[at + 5]);
    }

    private static Pixels reuse(Pixels last, ImageSpec spec) {
        return last != null && last.spec().equals(spec) ? last : Pixels.allocate(spec);
    }

    private static void transferAll(Pixels tile, long address, boolean isIntoArrays) {
        tile.transfer(Region.allOf(tile.spec()), address, isIntoArrays);
    }
}
