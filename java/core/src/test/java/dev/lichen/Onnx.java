package dev.lichen;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;

/** Writes small ONNX models. The numbers are those of the fields in onnx.proto. */
final class Onnx {
    private final Message graph = new Message().text(2, "test");

    /** One message, in which any field may repeat. */
    static final class Message {
        private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

        Message integer(int number, long value) {
            fields.mergeField(number, Field.newBuilder().addVarint(value).build());
            return this;
        }

        Message text(int number, String... texts) {
            for (String text : texts) {
                bytes(number, ByteString.copyFromUtf8(text));
            }
            return this;
        }

        Message child(int number, Message child) {
            return bytes(number, child.fields.build().toByteString());
        }

        private Message bytes(int number, ByteString bytes) {
            fields.mergeField(number, Field.newBuilder().addLengthDelimited(bytes).build());
            return this;
        }
    }

    /** A tensor of any shape. */
    static Message tensor(ElementType type) {
        return new Message().child(1, new Message().integer(1, type.code()));
    }

    /** A size of -1 is called "batch". */
    static Message tensor(ElementType type, long... shape) {
        Message sizes = new Message();
        for (long size : shape) {
            sizes.child(
                1, size < 0 ? new Message().text(2, "batch") : new Message().integer(1, size));
        }
        return new Message().child(1, new Message().integer(1, type.code()).child(2, sizes));
    }

    static Message sequence(Message item) {
        return new Message().child(4, new Message().child(1, item));
    }

    static Message map(ElementType key, Message value) {
        return new Message().child(5, new Message().integer(1, key.code()).child(2, value));
    }

    static Message optional(Message item) {
        return new Message().child(9, new Message().child(1, item));
    }

    static byte[] identity(Message type) {
        return new Onnx().input("x", type).output("y", type).node("Identity", "x", "y").toBytes();
    }

    /** From a and b to twice = sum + sum, by way of sum = a + b. */
    static byte[] adder() {
        Message floats = tensor(ElementType.FLOAT32);
        Onnx model = new Onnx().input("a", floats).input("b", floats).output("twice", floats);
        return model.node("Add", "a b", "sum").node("Add", "sum sum", "twice").toBytes();
    }

    /** Takes turns, x and step, and adds the step to x at each turn. */
    static byte[] loop() {
        Message flag = tensor(ElementType.BOOL);
        Message count = tensor(ElementType.INT64);
        Message floats = tensor(ElementType.FLOAT32);
        Onnx body = new Onnx().input("turn", count).input("goes", flag).input("before", floats);
        body.node("Identity", "goes", "goes_on").node("Add", "before step", "after");
        body.output("goes_on", flag).output("after", floats);
        Message attribute = new Message().text(1, "body").child(6, body.graph).integer(20, 5);

        Onnx model = new Onnx().input("turns", count).input("x", floats).input("step", floats);
        model.graph.child(
            1, node("Loop", new String[] {"turns", "", "x"}, "y").child(5, attribute));
        return model.output("y", floats).toBytes();
    }

    Onnx input(String name, Message type) {
        graph.child(11, new Message().text(1, name).child(2, type));
        return this;
    }

    Onnx output(String name, Message type) {
        graph.child(12, new Message().text(1, name).child(2, type));
        return this;
    }

    /** The inputs have spaces between them. */
    Onnx node(String operator, String inputs, String output) {
        graph.child(1, node(operator, inputs.split(" "), output));
        return this;
    }

    Onnx externalFloats(String name, long count, String file) {
        Message location = new Message().text(1, "location").text(2, file);
        Message weight = new Message().integer(1, count).integer(2, ElementType.FLOAT32.code());
        graph.child(5, weight.text(8, name).child(13, location).integer(14, 1));
        return this;
    }

    byte[] toBytes() {
        Message model = new Message().integer(1, 10).text(2, "a test").child(7, graph);
        model.child(8, new Message().integer(2, 21));
        model.child(14, new Message().text(1, "clé").text(2, "🙂"));
        return model.fields.build().toByteArray();
    }

    private static Message node(String operator, String[] inputs, String output) {
        return new Message().text(1, inputs).text(2, output).text(4, operator);
    }
}
