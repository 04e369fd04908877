package dev.lichen.imagej;

import dev.lichen.Chain;
import dev.lichen.Filter;
import dev.lichen.ImageSink;
import dev.lichen.ImageSource;
import dev.lichen.ImageSpec;
import dev.lichen.Tiling;
import ij.IJ;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;

/** A chain that serves one command, with ImageJ's progress bar and Esc. */
final class Job implements AutoCloseable {
    private static final long LARGEST_BUDGET = 1L << 30;

    private final Chain chain;
    private final Set<String> warnings = new LinkedHashSet<>();
    private boolean takesVolumes;

    private Job(Chain chain) {
        this.chain = chain;
        // Tiles pass through Java's heap too.
        chain.memoryBudget(Math.min(LARGEST_BUDGET, Runtime.getRuntime().maxMemory() / 4));
    }

    static Job of(Values values, Filter... filters) {
        boolean needsOpenCl =
            Arrays.stream(filters).anyMatch(filter -> filter.name().equals("opencl"));
        return new Job(Chain.of(Devices.options(values, needsOpenCl), filters));
    }

    /** Marks a job whose result for one slice depends on the others. */
    Job ofVolumes() {
        takesVolumes = true;
        return this;
    }

    boolean takesVolumes() {
        return takesVolumes;
    }

    ImageSpec plan(ImageSpec input) {
        return chain.plan(input);
    }

    Tiling tiling() {
        return chain.tiling();
    }

    /** Runs one of a command's equal parts, which count from 0. */
    void run(ImageSource source, ImageSink sink, int part, int parts) throws IOException {
        chain.progress(fraction -> {
            IJ.showProgress((part + fraction) / parts);
            return !IJ.escapePressed();
        });
        chain.run(source, sink);
        warnings.addAll(chain.tiling().warnings());
    }

    void logWarnings(String title) {
        warnings.forEach(warning -> IJ.log(title + ": " + warning));
    }

    @Override
    public void close() {
        chain.close();
        IJ.showProgress(1.0);
    }
}
