package dev.lichen;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A session's inputs. The library is told of one only when its type, shape or place changes. */
final class Feed {
    private final long session;
    private final List<Slot> slots = new ArrayList<>();
    private List<String> names = Collections.emptyList();

    Feed(long session) {
        this.session = session;
    }

    void set(List<String> newNames, Value[] values) {
        if (!newNames.equals(names)) {
            clear();
            newNames.forEach(name -> slots.add(new Slot(name)));
            names = newNames;
        }
        for (int i = 0; i < values.length; i++) {
            slots.get(i).set(values[i]);
        }
    }

    /** Until this, the values' buffers cannot be collected. */
    void endRun() {
        for (Slot slot : slots) {
            slot.lent = null;
        }
    }

    long heldBytes() {
        long bytes = 0;
        for (Slot slot : slots) {
            bytes += slot.copy.capacity();
        }
        return bytes;
    }

    void clear() {
        Request.to("clear inputs").integer(session).send();
        slots.forEach(slot -> slot.copy.close());
        slots.clear();
        names = Collections.emptyList();
    }

    private final class Slot {
        private final String name;
        private final Block copy = new Block();
        /** Volatile, so that no optimiser takes the reference for unused. */
        private volatile Tensor lent;

        // What the library was last told. The type is null if that was no tensor of numbers.
        private ElementType type;
        private long[] shape;
        private long address;

        Slot(String name) {
            this.name = name;
        }

        void set(Value value) {
            if (value == null) {
                throw new NullPointerException("the input '" + name + "' is null");
            }
            if (value instanceof Tensor && ((Tensor) value).type() != ElementType.STRING) {
                setNumbers((Tensor) value);
            } else {
                type = null;
                Request request = Request.to("set input value").integer(session).text(name);
                NativeValues.with(value, own -> request.integer(own).send());
            }
        }

        private void setNumbers(Tensor tensor) {
            long place = place(tensor);
            if (tensor.type() == type && place == address && Arrays.equals(tensor.sizes(), shape)) {
                return;
            }
            type = null;
            Request request = Request.to("set input").integer(session).text(name);
            request.integer(tensor.type().code()).integers(tensor.sizes()).integer(place).send();
            type = tensor.type();
            shape = tensor.sizes();
            address = place;
        }

        /** An array is copied: pinning it would stall the collector for the whole run. */
        private long place(Tensor tensor) {
            if (tensor.isDirect()) {
                lent = tensor;
                return lent.address();
            }
            copy.resize(tensor.byteCount());
            tensor.copyArrayTo(copy.address());
            return copy.address();
        }
    }
}
