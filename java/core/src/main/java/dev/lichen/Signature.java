package dev.lichen;

import java.util.List;

/** One of the named ways to run a TensorFlow Lite model. See {@link Session#selectSignature}. */
public final class Signature {
    private final String name;
    private final List<ValueInfo> inputs;
    private final List<ValueInfo> outputs;

    Signature(Reply reply) {
        name = reply.text();
        inputs = reply.list(ValueInfo::new);
        outputs = reply.list(ValueInfo::new);
    }

    /** Such as "serving_default". */
    public String name() {
        return name;
    }

    /** The inputs that it needs. */
    public List<ValueInfo> inputs() {
        return inputs;
    }

    /** What it gives. */
    public List<ValueInfo> outputs() {
        return outputs;
    }

    @Override
    public String toString() {
        return name + ": " + inputs + " -> " + outputs;
    }
}
