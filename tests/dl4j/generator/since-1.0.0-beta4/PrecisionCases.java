import java.util.function.Function;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Nesterovs;

/** Networks in double and half precision. */
final class PrecisionCases extends Layers {
    @SuppressWarnings("deprecation") // Its later name, FLOAT16, is missing from the older releases.
    private static final DataType HALF = DataType.HALF;
    private static final Input PICTURES = Input.pictures(2, 9, 8);
    private static final Input SEQUENCES = Input.sequences(5, 4);

    public static Fixture lenetDouble() {
        return in(DataType.DOUBLE, defaults -> ClassicCases.lenet(defaults, PICTURES));
    }

    public static Fixture lenetHalf() {
        return in(HALF, defaults -> ClassicCases.lenet(defaults, PICTURES));
    }

    public static Fixture lstmDouble() {
        return in(DataType.DOUBLE, defaults -> RecurrentCases.stacked(defaults, SEQUENCES));
    }

    public static Fixture lstmHalf() {
        return in(HALF, defaults -> RecurrentCases.stacked(defaults, SEQUENCES));
    }

    public static Fixture graphDouble() {
        return in(DataType.DOUBLE, PrecisionCases::residual);
    }

    public static Fixture graphHalf() {
        return in(HALF, PrecisionCases::residual);
    }

    public static Fixture standardizeDoubleNormalized() {
        return in(DataType.DOUBLE,
            defaults
            -> residual(defaults).with(new Normalization.Single(new NormalizerStandardize())));
    }

    private static Trial residual(NeuralNetConfiguration.Builder defaults) {
        var graph = new Graph(defaults);
        String x = graph.input("x", Input.vectors(5));
        String sum = graph.vertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), x,
            graph.layers("change", x, dense(4), dense(5)));
        graph.output("y", sum, classifier(3));
        return graph.trial();
    }

    /** Adam's squared gradients vanish in half precision, so these train with momentum. */
    private static Fixture in(
        DataType type, Function<NeuralNetConfiguration.Builder, Trial> trial) {
        return (folder, name) -> {
            Nd4j.setDefaultDataTypes(type, type);
            try {
                trial.apply(defaults().dataType(type).updater(new Nesterovs(0.01, 0.9)))
                    .save(folder, name);
            } finally {
                Nd4j.setDefaultDataTypes(DataType.FLOAT, DataType.FLOAT);
            }
        };
    }
}
