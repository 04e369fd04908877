import java.util.Random;
import java.util.function.Function;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** One input of a network: what DL4J is told about it, and how to draw examples of it. */
record Input(InputType type, int[] exampleShape, Function<Random, Number> element) {
    static Input of(InputType type, int... exampleShape) {
        return new Input(type, exampleShape, null).between(-1, 1);
    }

    static Input vectors(int features) {
        return of(InputType.feedForward(features), features);
    }

    static Input sequences(int features, int steps) {
        return of(InputType.recurrent(features, steps), features, steps);
    }

    static Input pictures(int channels, int height, int width) {
        return of(InputType.convolutional(height, width, channels), channels, height, width);
    }

    /** Its values have few digits, so that they compress. */
    Input between(int low, int high) {
        return new Input(type, exampleShape, random -> random.nextInt(64 * low, 64 * high) / 64.0);
    }

    Input indicesBelow(int count) {
        return new Input(type, exampleShape, random -> random.nextInt(count));
    }

    INDArray draw(int batch, Random random) {
        int[] shape = new int[exampleShape.length + 1];
        shape[0] = batch;
        System.arraycopy(exampleShape, 0, shape, 1, exampleShape.length);
        return Tensors.generate(shape, i -> element.apply(random));
    }
}
