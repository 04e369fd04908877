import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Arrays, through only those calls that every release of ND4J has. */
final class Tensors {
    private Tensors() {}

    /** Of ND4J's default type, with each element computed from its row-major index. */
    static INDArray generate(int[] shape, IntFunction<Number> element) {
        INDArray array = Nd4j.create(shape, 'c');
        for (int i = 0; i < count(shape); i++) {
            array.data().put(i, element.apply(i).doubleValue());
        }
        return array;
    }

    static INDArray of(int[] shape, double... elements) {
        return generate(shape, i -> elements[i]);
    }

    static INDArray uniform(int[] shape, Random random, double low, double high) {
        return generate(shape, i -> random.nextDouble(low, high));
    }

    static int[] shape(INDArray array) {
        int[] shape = new int[array.rank()];
        Arrays.setAll(shape, axis -> Math.toIntExact(array.size(axis)));
        return shape;
    }

    static int count(int[] shape) {
        return Arrays.stream(shape).reduce(1, Math::multiplyExact);
    }

    static double[] elements(INDArray array) {
        return array.dup('c').data().asDouble();
    }

    /** Some layers write over their input, and some results are views that the next call reuses. */
    static INDArray[] copies(INDArray... arrays) {
        return Arrays.stream(arrays).map(array -> array.dup('c')).toArray(INDArray[] ::new);
    }
}
