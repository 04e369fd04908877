import dev.lichen.ElementType;
import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Outputs;
import dev.lichen.Session;
import dev.lichen.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Scanner;
import java.util.function.Supplier;

/**
 * Times calls of a Relu for bench/parts/java_calls.py, which sends "arrays" or "buffers" and a
 * count. It answers with the nanoseconds that they took, and the last output.
 */
final class Calls {
    private Calls() {}

    /** Takes the model, and then the input's elements. */
    public static void main(String[] arguments) {
        float[] elements = new float[arguments.length - 1];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = Float.parseFloat(arguments[i + 1]);
        }
        ByteBuffer buffer = allocate(elements.length);
        buffer.asFloatBuffer().put(elements);
        try (Model model = Model.open(arguments[0], new Options().threads(1));
            Session session = model.newSession(); Scanner orders = new Scanner(System.in)) {
            session.bindOutput(0, allocate(elements.length));
            Supplier<Outputs> arrays = () -> model.run(Tensor.of(elements, 1, elements.length));
            Supplier<Outputs> buffers =
                () -> session.run(Tensor.wrap(ElementType.FLOAT32, buffer, 1, elements.length));
            while (orders.hasNext()) {
                time(orders.next().equals("arrays") ? arrays : buffers, orders.nextInt());
            }
        }
    }

    private static void time(Supplier<Outputs> call, int count) {
        long start = System.nanoTime();
        Outputs last = call.get();
        for (int i = 1; i < count; i++) {
            last = call.get();
        }
        StringBuilder answer = new StringBuilder().append(System.nanoTime() - start);
        for (float element : last.get(0).floats()) {
            answer.append(' ').append(element);
        }
        System.out.println(answer);
    }

    private static ByteBuffer allocate(int floats) {
        return ByteBuffer.allocateDirect(floats * Float.BYTES).order(ByteOrder.nativeOrder());
    }
}
