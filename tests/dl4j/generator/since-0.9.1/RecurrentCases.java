import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.rnn.DuplicateToTimeSeriesVertex;
import org.deeplearning4j.nn.conf.graph.rnn.LastTimeStepVertex;
import org.deeplearning4j.nn.conf.layers.GravesBidirectionalLSTM;
import org.deeplearning4j.nn.conf.layers.GravesLSTM;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The LSTMs. */
final class RecurrentCases extends Layers {
    private static final Input SEQUENCES = Input.sequences(5, Masks.STEPS);

    public static Fixture lstm() {
        return stacked(defaults(), SEQUENCES);
    }

    public static Fixture lstmMasked() {
        return stacked(defaults(), SEQUENCES).withMasks(Masks.ofSteps());
    }

    public static Fixture lstmStream() {
        return stacked(defaults(), SEQUENCES)
            .streaming(Input.sequences(5, 3), Input.sequences(5, 1), Input.sequences(5, 4));
    }

    /** One step may come without its axis of time. */
    public static Fixture lstmVectorsStream() {
        return stacked(defaults(), SEQUENCES)
            .streaming(Input.vectors(5), Input.vectors(5), Input.vectors(5));
    }

    public static Fixture gravesBidirectional() {
        return gravesBidirectional(SEQUENCES);
    }

    public static Fixture gravesBidirectionalMasked() {
        return gravesBidirectional(SEQUENCES).withMasks(Masks.ofSteps());
    }

    public static Fixture recurrentGraphStream() {
        var graph = new Graph();
        String x = graph.input("x", SEQUENCES);
        String first = graph.layers("first", x, lstm(3));
        String second = graph.layers("second", first, graves(2));
        graph.output("merged", new MergeVertex(), stepRegression(3), second, first);
        graph.output("early", first, stepClassifier(4));
        return graph.trial().streaming(
            Input.sequences(5, 2), Input.sequences(5, 1), Input.sequences(5, 3));
    }

    public static Fixture sequenceVertices() {
        return encoderDecoder(SEQUENCES, Input.sequences(2, Masks.STEPS));
    }

    public static Fixture sequenceVerticesMasked() {
        INDArray targetMask = Tensors.generate(sizes(3, Masks.STEPS), i -> i % 7 == 5 ? 0 : 1);
        return encoderDecoder(SEQUENCES, Input.sequences(2, Masks.STEPS))
            .withMasks(Masks.ofSteps(), targetMask);
    }

    static Trial encoderDecoder(Input sourceInput, Input targetInput) {
        var graph = new Graph();
        String source = graph.input("source", sourceInput);
        String target = graph.input("target", targetInput);
        String encoded = graph.layers("encoded", source, lstm(4));
        String last = graph.vertex("last", new LastTimeStepVertex(source), encoded);
        String repeated = graph.vertex("repeated", new DuplicateToTimeSeriesVertex(target), last);
        String merged = graph.vertex("merged", new MergeVertex(), target, repeated);
        graph.output("decoded", merged, lstm(3), stepRegression(2));
        graph.output("summary", last, loss());
        return graph.trial();
    }

    static Trial stacked(NeuralNetConfiguration.Builder defaults, Input input) {
        Layer unusual = new LSTM.Builder()
                            .nOut(3)
                            .activation(Activation.SOFTSIGN)
                            .gateActivationFunction(Activation.HARDSIGMOID)
                            .build();
        return new Stack(defaults, input)
            .add(graves(4), unusual, dense(5), lstm(2), stepRegression(3))
            .trial();
    }

    @SuppressWarnings("deprecation") // Stored models have it all the same.
    static Trial gravesBidirectional(Input input) {
        return new Stack(input)
            .add(new GravesBidirectionalLSTM.Builder().nOut(4).activation(Activation.TANH).build())
            .add(stepClassifier(3))
            .trial();
    }

    @SuppressWarnings("deprecation") // Stored models have it all the same.
    static Layer graves(int width) {
        return new GravesLSTM.Builder().nOut(width).activation(Activation.TANH).build();
    }
}
