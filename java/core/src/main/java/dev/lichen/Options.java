package dev.lichen;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How to open a model, or where to run a chain. Each method changes these options and returns
 * them. Opening checks them and takes what it needs, so they may then be changed or used again.
 */
public final class Options {
    // The numbers of lichen_option.
    private static final int THREADS = 1;
    private static final int MAP_FILES = 2;
    private static final int REWRITES = 3;
    private static final int ALLOW_UNSUPPORTED = 4;
    private static final int SEED = 5;
    private static final int WINOGRAD = 6;
    private static final int NORMALIZE = 7;
    private static final int STREAM = 8;
    private static final int DL4J_VERSION = 9;
    private static final int DEVICE = 10;
    private static final int DEVICE_FALLBACK = 11;
    private static final int MEMORY_LIMIT = 12;
    private static final int INFLATION_LIMIT = 13;
    private static final int EXPANSION_LIMIT = 14;

    private final Map<Integer, Long> numbers = new LinkedHashMap<>();
    private final Map<Integer, String> texts = new LinkedHashMap<>();
    private final Map<String, ByteBuffer> externalData = new LinkedHashMap<>();

    /** The defaults. */
    public Options() {}

    /**
     * How many threads a run may use, the caller's included. Results do not depend on it. The
     * default, 0, takes LICHEN_THREADS from the environment, or else the processors that the
     * affinity mask and the cgroup quota allow.
     */
    public Options threads(int count) {
        return number(THREADS, count);
    }

    /**
     * "cpu" (the default), "opencl" for the best OpenCL device, "opencl:N" for one of {@link
     * Device#list}, or "auto", which takes a GPU, and the CPU if there is none or it fails.
     */
    public Options device(String name) {
        return text(DEVICE, name);
    }

    /** Has the CPU take over from a named OpenCL device too, if that is missing or fails. */
    public Options deviceFallback(boolean isAllowed) {
        return flag(DEVICE_FALLBACK, isAllowed);
    }

    /**
     * Whether a model's files are mapped, as they are by default, or read. Read a file that may be
     * overwritten while it is open: touching a truncated mapping crashes the JVM.
     */
    public Options mapFiles(boolean areMapped) {
        return flag(MAP_FILES, areMapped);
    }

    /** Whether operators are fused, as they are by default, or run one by one. */
    public Options rewrites(boolean areApplied) {
        return flag(REWRITES, areApplied);
    }

    /** Opens a model that has unsupported operators, to run the outputs that do without them. */
    public Options allowUnsupported(boolean isAllowed) {
        return flag(ALLOW_UNSUPPORTED, isAllowed);
    }

    /** Makes random operators repeatable. The default, 0, differs each time. */
    public Options seed(long seed) {
        return number(SEED, seed);
    }

    /**
     * Whether 3x3 convolutions may use Winograd's method, as they do by default. It is up to three
     * times as fast, and makes their weights up to four times as large.
     */
    public Options winograd(boolean isAllowed) {
        return flag(WINOGRAD, isAllowed);
    }

    /** Applies the normaliser that a Deeplearning4j file holds. */
    public Options normalize(boolean isApplied) {
        return flag(NORMALIZE, isApplied);
    }

    /** Has a Deeplearning4j network's recurrent layers keep their state, as rnnTimeStep does. */
    public Options stream(boolean keepsState) {
        return flag(STREAM, keepsState);
    }

    /** The release of Deeplearning4j that saved the file, where a warning asks for it. */
    public Options dl4jVersion(String release) {
        return text(DL4J_VERSION, release);
    }

    /**
     * The most bytes that the model and its sessions may allocate together, all of them outside
     * Java's heap. The default, 0, is 7/8 of the memory that the machine or the container has.
     */
    public Options memoryLimit(long bytes) {
        return number(MEMORY_LIMIT, bytes);
    }

    /** The most bytes that compressed or sparse parts may inflate to. 0 is the default. */
    public Options inflationLimit(long bytes) {
        return number(INFLATION_LIMIT, bytes);
    }

    /** The most nodes, names and attributes that functions may expand to. 0 is the default. */
    public Options expansionLimit(long count) {
        return number(EXPANSION_LIMIT, count);
    }

    /**
     * Supplies a file that the model refers to by name, such as "model.onnx.data". Opening copies
     * it.
     */
    public Options externalData(String name, byte[] content) {
        return externalData(name, ByteBuffer.wrap(content));
    }

    /**
     * The same, from a buffer's remaining bytes. A direct one is not copied, and must stay as it is
     * while the model is open.
     */
    public Options externalData(String name, ByteBuffer content) {
        externalData.put(Objects.requireNonNull(name, "name"), content.slice());
        return this;
    }

    /** Adds the external data to {@code blocks}, which must outlast what is opened. */
    void writeTo(Request request, List<Block> blocks) {
        writeSettings(request).integer(externalData.size());
        externalData.forEach((name, content) -> {
            Block block = Block.of(content);
            blocks.add(block);
            request.text(name).integer(block.address()).integer(block.size());
        });
    }

    void writeWithoutDataTo(Request request) {
        writeSettings(request).integer(0);
    }

    private Request writeSettings(Request request) {
        request.integer(numbers.size());
        numbers.forEach((option, number) -> request.integer(option).integer(number));
        request.integer(texts.size());
        texts.forEach((option, text) -> request.integer(option).text(text));
        return request;
    }

    private Options number(int option, long number) {
        numbers.put(option, number);
        return this;
    }

    private Options flag(int option, boolean flag) {
        return number(option, flag ? 1 : 0);
    }

    private Options text(int option, String text) {
        texts.put(option, text);
        return this;
    }
}
