package dev.lichen;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * An ONNX, TensorFlow Lite or Deeplearning4j model, recognised from its content.
 *
 * <pre>{@code
 * try (Model model = Model.open("resnet50.onnx")) {
 *     float[] scores = model.run(Tensor.of(pixels, 1, 3, 224, 224)).get(0).floats();
 * }
 * }</pre>
 *
 * <p>Any number of threads may run it at once, and they share its weights. Runs of a {@linkplain
 * #isStateful stateful} model take turns, and share its state.
 */
public final class Model implements AutoCloseable {
    private final Handle handle;
    private final long copiedBytes;
    private final Set<Session> sessions = Collections.newSetFromMap(new WeakHashMap<>());
    private final SessionPool pool;

    private final String format;
    private final int threads;
    private final boolean isStateful;
    private final List<ValueInfo> inputs;
    private final List<String> inputNames;
    private final List<ValueInfo> defaultInputs;
    private final List<ValueInfo> outputs;
    private final List<Signature> signatures;
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final List<OperatorUse> operators;
    private final List<String> warnings;

    private Model(long address, List<Block> blocks) {
        handle = new Handle(this, "model", address, () -> {
            Request.to("release model").integer(address).send();
            blocks.forEach(Block::close);
        });
        copiedBytes = blocks.stream().mapToLong(Block::capacity).sum();

        Reply reply = handle.ask("describe model");
        format = reply.text();
        threads = reply.smallInteger();
        isStateful = reply.flag();
        inputs = reply.list(ValueInfo::new);
        inputNames = ValueInfo.names(inputs);
        defaultInputs = reply.list(ValueInfo::new);
        outputs = reply.list(ValueInfo::new);
        signatures = reply.list(Signature::new);
        for (long left = reply.integer(); left > 0; left--) {
            Map<String, String> entries = reply.flag() ? metadata : properties;
            entries.put(reply.text(), reply.text());
        }
        operators = reply.list(OperatorUse::new);
        warnings = reply.list(Reply::text);
        pool = new SessionPool(this);
    }

    /** Opens a file, with any external weights that lie beside it. */
    public static Model open(String path) {
        return open(path, new Options());
    }

    /** Opens a file, with any external weights that lie beside it. */
    public static Model open(String path, Options options) {
        return open(Objects.requireNonNull(path, "path"), new Block(), options);
    }

    /** Opens a file, with any external weights that lie beside it. */
    public static Model open(File file) {
        return open(file, new Options());
    }

    /** Opens a file, with any external weights that lie beside it. */
    public static Model open(File file, Options options) {
        return open(file.getPath(), options);
    }

    /** Opens a file. One of another file system, such as a zip's, is read as a stream. */
    public static Model open(Path path) {
        return open(path, new Options());
    }

    /** Opens a file. One of another file system, such as a zip's, is read as a stream. */
    public static Model open(Path path, Options options) {
        if (path.getFileSystem() == FileSystems.getDefault()) {
            return open(path.toString(), options);
        }
        try (InputStream stream = Files.newInputStream(path)) {
            return open(stream, options);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Opens a copy of a file's bytes. */
    public static Model open(byte[] content) {
        return open(content, new Options());
    }

    /** Opens a copy of a file's bytes. */
    public static Model open(byte[] content, Options options) {
        return open(null, Block.copyOf(content, content.length), options);
    }

    /** As {@link #open(ByteBuffer, Options)}. */
    public static Model open(ByteBuffer content) {
        return open(content, new Options());
    }

    /**
     * Opens a buffer's remaining bytes. A direct or mapped one is not copied, and must stay as it
     * is while the model is open.
     */
    public static Model open(ByteBuffer content, Options options) {
        return open(null, Block.of(content), options);
    }

    /** As {@link #open(InputStream, Options)}. */
    public static Model open(InputStream stream) throws IOException {
        return open(stream, new Options());
    }

    /** Opens the rest of a stream, without holding it in Java's heap. The stream is left open. */
    public static Model open(InputStream stream, Options options) throws IOException {
        Objects.requireNonNull(stream, "the stream is null, as that of a missing resource is");
        return open(null, Block.read(stream), options);
    }

    /** Runs the model on its {@link #inputs}, in their order. */
    public Outputs run(Value... values) {
        return run(Session.namesInOrder(inputNames, values), values, Collections.emptyList());
    }

    /** Runs the model on inputs by their names. */
    public Outputs run(Map<String, ? extends Value> values) {
        return run(values, Collections.emptyList());
    }

    /**
     * Gives only the named values, and skips the work and the inputs that they do not need. A name
     * may be that of an intermediate value. No names mean all outputs.
     */
    public Outputs run(Map<String, ? extends Value> values, List<String> outputNames) {
        List<String> names = new ArrayList<>(values.keySet());
        return run(names, values.values().toArray(new Value[0]), outputNames);
    }

    /**
     * Makes a session of your own: for a state of its own, a signature, outputs in your buffers, a
     * profile, or a run that you can cancel.
     */
    public Session newSession() {
        synchronized (sessions) {
            Session session = new Session(this);
            sessions.add(session);
            return session;
        }
    }

    /** Puts the state that {@link #run} uses back to what it was at first. */
    public void resetState() {
        pool.resetState();
    }

    /** "onnx", "tflite" or "dl4j". */
    public String format() {
        return format;
    }

    /** The inputs that a run needs. */
    public List<ValueInfo> inputs() {
        return inputs;
    }

    /** The inputs that have a stored default, which a run may name but need not. */
    public List<ValueInfo> defaultInputs() {
        return defaultInputs;
    }

    /** What a run gives. */
    public List<ValueInfo> outputs() {
        return outputs;
    }

    /** A TensorFlow Lite model's signatures. {@link #run} takes the first. */
    public List<Signature> signatures() {
        return signatures;
    }

    /** The entries that the model's author has added. */
    public Map<String, String> metadata() {
        return Collections.unmodifiableMap(metadata);
    }

    /** The format's own fields, such as "producer_name" and "opset". */
    public Map<String, String> properties() {
        return Collections.unmodifiableMap(properties);
    }

    /** The kinds of operator that it has, sorted by domain and name. */
    public List<OperatorUse> operators() {
        return operators;
    }

    /** What was odd about the model, but did not stop it from opening. */
    public List<String> warnings() {
        return warnings;
    }

    /** Whether it carries tensors from one run to the next. */
    public boolean isStateful() {
        return isStateful;
    }

    /** How many threads a run may use. */
    public int threads() {
        return threads;
    }

    /** The native memory that it takes now. A session counts as it was after its last run. */
    public MemoryUse memoryUse() {
        Reply reply = handle.ask("measure model");
        long sessionBytes = sessions().stream().mapToLong(Session::heldBytes).sum();
        return new MemoryUse(reply.integer() + copiedBytes, sessionBytes, reply.integer());
    }

    /**
     * Closes the model and its sessions. Runs that are under way finish, and the memory is freed
     * when the last has. Closing again does nothing.
     */
    @Override
    public void close() {
        handle.close();
        sessions().forEach(Session::close);
    }

    @Override
    public String toString() {
        return format + " model: " + inputs + " -> " + outputs;
    }

    Handle handle() {
        return handle;
    }

    private Outputs run(List<String> names, Value[] values, List<String> outputNames) {
        Session session = pool.borrow(outputNames);
        try {
            return session.selectAndRun(outputNames, names, values);
        } finally {
            pool.giveBack(session);
        }
    }

    private List<Session> sessions() {
        synchronized (sessions) {
            return new ArrayList<>(sessions);
        }
    }

    /** Takes a path, or else content, which the model then owns. */
    private static Model open(String path, Block content, Options options) {
        List<Block> blocks = new ArrayList<>();
        blocks.add(content);
        long address;
        try {
            Request request = Request.to("open model").text(path);
            options.writeTo(request.integer(content.address()).integer(content.size()), blocks);
            address = request.send().integer();
        } catch (RuntimeException | Error failure) {
            blocks.forEach(Block::close);
            throw failure;
        }
        return new Model(address, blocks);
    }
}
