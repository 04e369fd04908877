package dev.lichen;

import java.util.Locale;
import java.util.Optional;

/** One kernel's share of a profiled run. See {@link Session#setProfiling}. */
public final class Step {
    private final String name;
    private final String kernel;
    private final String device;
    private final String detail;
    private final long calls;
    private final double seconds;
    private final double flops;
    private final String reason;

    Step(Reply reply) {
        name = reply.text();
        kernel = reply.text();
        device = reply.text();
        detail = reply.text();
        calls = reply.integer();
        seconds = reply.real();
        flops = reply.real();
        reason = reply.text();
    }

    /** The model's name for the first operator that the step covers. */
    public String name() {
        return name;
    }

    /** Such as "conv_gemm" or "map". */
    public String kernel() {
        return kernel;
    }

    /** "cpu" or "opencl:N". */
    public String device() {
        return device;
    }

    /** Shapes, for people to read. */
    public String detail() {
        return detail;
    }

    /** More than one in a loop. */
    public long calls() {
        return calls;
    }

    /** Over all calls. */
    public double seconds() {
        return seconds;
    }

    /** Over all calls; a multiply-add counts as two. */
    public double flops() {
        return flops;
    }

    /** Why it is on the CPU, though the session has an OpenCL device. */
    public Optional<String> reason() {
        return Optional.ofNullable(reason);
    }

    @Override
    public String toString() {
        return String.format(
            Locale.ROOT, "%.3f ms: %s, %s on %s", seconds * 1e3, name, kernel, device);
    }
}
