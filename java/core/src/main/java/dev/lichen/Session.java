package dev.lichen;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * One user of a {@link Model}, with its own working memory, plans and state.
 *
 * <p>Calls from several threads take turns, except that {@link #cancel}, {@link #setStopped},
 * {@link #heldBytes} and {@link #close} never wait.
 */
public final class Session implements AutoCloseable {
    private final Model model;
    private final Handle handle;
    private final Feed feed;
    private final long[] header = NativeValues.newHeader();
    private final Map<Integer, ByteBuffer> boundOutputs = new HashMap<>();

    private List<String> inputNames;
    private List<String> outputNames;
    private volatile List<String> selection = Collections.emptyList();
    private volatile long heldBytes;

    Session(Model model) {
        this.model = model;
        // The session uses the model until it is freed, since the model may own its bytes.
        Handle parent = model.handle();
        long address;
        long modelAddress = parent.acquire();
        try {
            address = Request.to("create session").integer(modelAddress).send().integer();
        } catch (RuntimeException | Error failure) {
            parent.release();
            throw failure;
        }
        Feed inputs = new Feed(address);
        handle = new Handle(this, "session", address, () -> {
            inputs.clear();
            Request.to("release session").integer(address).send();
            parent.release();
        });
        feed = inputs;
        inputNames = ValueInfo.names(model.inputs());
        outputNames = Collections.unmodifiableList(ValueInfo.names(model.outputs()));
    }

    /** Runs the model on its inputs, or on the signature's, in their order. */
    public synchronized Outputs run(Value... values) {
        return run(namesInOrder(inputNames, values), values);
    }

    /** Runs the model on inputs by their names. Only a run that succeeds changes the state. */
    public synchronized Outputs run(Map<String, ? extends Value> values) {
        return run(new ArrayList<>(values.keySet()), values.values().toArray(new Value[0]));
    }

    /**
     * Makes runs give only the named values, and skip the work and the inputs that they do not
     * need. A name may be that of an intermediate value. No names restore the model's outputs. It
     * unbinds all outputs.
     */
    public synchronized void selectOutputs(String... names) {
        List<String> copy = new ArrayList<>(Arrays.asList(names));
        long address = handle.acquire();
        try {
            Request request = Request.to("select outputs").integer(address).integer(copy.size());
            copy.forEach(name -> request.text(Objects.requireNonNull(name, "an output's name")));
            unbindOutputs();
            request.send();
            selection = copy;
            outputNames = handle.ask("name outputs").list(Reply::text);
        } finally {
            handle.release();
        }
    }

    /**
     * Makes runs take one of the model's {@link Model#signatures}, with all its outputs unbound.
     */
    public synchronized void selectSignature(String name) {
        long address = handle.acquire();
        try {
            Request request = Request.to("select signature").integer(address);
            request.text(Objects.requireNonNull(name, "name"));
            unbindOutputs();
            feed.clear();
            request.send();
            for (Signature signature : model.signatures()) {
                if (signature.name().equals(name)) {
                    inputNames = ValueInfo.names(signature.inputs());
                }
            }
            selectOutputs();
        } finally {
            handle.release();
        }
    }

    /**
     * Makes runs write an output into the remaining bytes of a direct buffer, which overlaps no
     * input; null stops that. The run's tensor is then a view of the buffer, whose position stays
     * as it is. A run whose output does not fit fails.
     */
    public synchronized void bindOutput(int index, ByteBuffer buffer) {
        if (index < 0 || index >= outputNames.size()) {
            throw new IndexOutOfBoundsException(
                "there is no output " + index + " among " + outputNames);
        }
        if (buffer == null) {
            handle.ask("bind output", index, 0, 0);
            boundOutputs.remove(index);
            return;
        }
        Buffers.requireWritable(buffer);
        ByteBuffer slice = buffer.slice();
        handle.ask("bind output", index, Buffers.address(slice, 1), slice.remaining());
        boundOutputs.put(index, slice);
    }

    /** Puts the model's state back to what it was before this session's first run. */
    public synchronized void resetState() {
        handle.ask("reset state");
    }

    /** Makes the run that is under way, if there is one, throw soon, with the code CANCELLED. */
    public void cancel() {
        handle.tellIfOpen("cancel session");
    }

    /**
     * True cancels the run that is under way and every later one, until it is set to false. Unlike
     * {@link #cancel}, it cannot miss a run that is only about to begin.
     */
    public void setStopped(boolean isStopped) {
        handle.tellIfOpen("set stopped", isStopped ? 1 : 0);
    }

    /** Where the session runs now: "cpu" or "opencl:N". */
    public synchronized String device() {
        return handle.ask("name device").text();
    }

    /** Why the CPU has taken over from another device, if it has. */
    public synchronized Optional<String> deviceNote() {
        return Optional.ofNullable(handle.ask("explain device").text());
    }

    /** Has runs time their {@link #steps}. */
    public synchronized void setProfiling(boolean isEnabled) {
        handle.ask("set profiling", isEnabled ? 1 : 0);
    }

    /** The steps of the last run, if it was profiled. */
    public synchronized List<Step> steps() {
        return handle.ask("list steps").list(Step::new);
    }

    /** The native memory that it held after its last run, apart from the model's. */
    public long heldBytes() {
        return handle.isClosed() ? 0 : heldBytes;
    }

    /** A run that is under way finishes. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    static List<String> namesInOrder(List<String> names, Value[] values) {
        if (values.length != names.size()) {
            throw new LichenException(LichenException.Code.INPUT,
                "the model takes the inputs " + names + ", but was given " + values.length);
        }
        return names;
    }

    boolean hasSelected(List<String> names) {
        return selection.equals(names);
    }

    synchronized Outputs selectAndRun(List<String> wanted, List<String> names, Value[] values) {
        if (!hasSelected(wanted)) {
            selectOutputs(wanted.toArray(new String[0]));
        }
        return run(names, values);
    }

    private Outputs run(List<String> names, Value[] values) {
        long address = handle.acquire();
        try {
            feed.set(names, values);
            byte[] failure = Native.run(address);
            heldBytes = Native.heldBytes(address) + feed.heldBytes();
            if (failure != null) {
                Reply.unlessFailed(failure);
            }
            Value[] outputs = new Value[outputNames.size()];
            for (int i = 0; i < outputs.length; i++) {
                outputs[i] = readOutput(i, Native.output(address, i));
            }
            return new Outputs(outputNames, outputs);
        } finally {
            feed.endRun();
            handle.release();
        }
    }

    private Value readOutput(int index, long value) {
        Native.describe(value, header);
        ByteBuffer bound = boundOutputs.get(index);
        if (bound == null) {
            return NativeValues.read(value, header);
        }
        ElementType type = ElementType.ofCode(header[NativeValues.TYPE]);
        return new Tensor(type, NativeValues.shape(header), bound, Buffers.address(bound, 1));
    }

    private void unbindOutputs() {
        for (int index : new ArrayList<>(boundOutputs.keySet())) {
            bindOutput(index, null);
        }
    }
}
