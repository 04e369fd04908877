import org.nd4j.linalg.api.ndarray.INDArray;

/** Feature masks. */
final class Masks {
    static final int STEPS = 6;

    private Masks() {}

    /** Three sequences: one whole, one padded at its end, and one padded first and with a gap. */
    static INDArray ofSteps() {
        double[][] rows = {{1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 0, 0}, {0, 1, 1, 0, 1, 1}};
        return Tensors.generate(Layers.sizes(rows.length, STEPS), i -> rows[i / STEPS][i % STEPS]);
    }
}
