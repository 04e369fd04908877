package dev.lichen;

import java.util.List;
import java.util.Optional;

/** The CPU or an OpenCL device. What does not apply to one is empty, or 0. */
public final class Device {
    private final String name;
    private final String kind;
    private final String product;
    private final String vendor;
    private final String driver;
    private final String version;
    private final int threads;
    private final boolean hasDouble;
    private final long computeUnits;
    private final long memoryBytes;
    private final long largestAllocation;

    private Device(Reply reply) {
        name = reply.text();
        kind = reply.text();
        product = reply.text();
        vendor = reply.text();
        driver = reply.text();
        version = reply.text();
        threads = reply.smallInteger();
        hasDouble = reply.flag();
        computeUnits = reply.integer();
        memoryBytes = reply.integer();
        largestAllocation = reply.integer();
    }

    /** The CPU, and then the usable OpenCL devices from the best down. It starts their drivers. */
    public static List<Device> list() {
        Reply reply = Request.to("list devices").send();
        reply.text();
        return reply.list(Device::new);
    }

    /** Why there is no OpenCL device, and what to install; empty if there is one. */
    public static Optional<String> whyNoOpenCl() {
        return Optional.ofNullable(Request.to("list devices").send().text());
    }

    /**
     * Runs a small built-in graph, and compares its results with the reference kernels'.
     *
     * @return the largest difference, as a fraction of the largest result
     * @throws LichenException if the results are off, or the device fails
     */
    public double selfTest() {
        return Request.to("test device").text(name).send().real();
    }

    /** As {@link Options#device} takes it: "cpu" or "opencl:N". */
    public String name() {
        return name;
    }

    /** "discrete-gpu", "integrated-gpu", "cpu", "accelerator" or "software". */
    public String kind() {
        return kind;
    }

    /** The maker's name for it. */
    public String product() {
        return product;
    }

    /** Who made it. */
    public String vendor() {
        return vendor;
    }

    /** The driver's name and version. */
    public String driver() {
        return driver;
    }

    /** The version of OpenCL, in the driver's words. */
    public String version() {
        return version;
    }

    /** How many threads the CPU uses by default. */
    public int threads() {
        return threads;
    }

    /** Whether it computes in float64, which none of lichen's own kernels needs. */
    public boolean hasDouble() {
        return hasDouble;
    }

    /** How many compute units it has. */
    public long computeUnits() {
        return computeUnits;
    }

    /** All of its memory. */
    public long memoryBytes() {
        return memoryBytes;
    }

    /** The most bytes in one buffer. */
    public long largestAllocation() {
        return largestAllocation;
    }

    @Override
    public String toString() {
        return product.isEmpty() ? name : name + " (" + product + ")";
    }
}
