import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.EmbeddingSequenceLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.RnnLossLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.misc.RepeatVector;
import org.deeplearning4j.nn.conf.preprocessor.CnnToRnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.RnnToCnnPreProcessor;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The cases over sequences again, with the features last. Some gradients forget that order. */
final class NwcCases extends Layers {
    private static final Branches.Layout SEQUENCES = sequences(4, Masks.STEPS);

    public static Fixture lstmNwcMasked() {
        return RecurrentCases.stacked(defaults(), SEQUENCES.input()).withMasks(Masks.ofSteps());
    }

    public static Fixture lstmNwcStream() {
        return RecurrentCases.stacked(defaults(), SEQUENCES.input())
            .streaming(sequences(4, 3).input(), sequences(4, 1).input(), sequences(4, 2).input());
    }

    public static Fixture gravesBidirectionalNwc() {
        return RecurrentCases.gravesBidirectional(SEQUENCES.input());
    }

    public static Fixture simpleRnnNwc() {
        return RecurrentWrapperCases.simpleRnn(SEQUENCES.input());
    }

    public static Fixture bidirectionalNwcMasked() {
        return RecurrentWrapperCases.bidirectional(SEQUENCES).withMasks(Masks.ofSteps());
    }

    public static Fixture lastTimeStepNwcMasked() {
        return RecurrentWrapperCases.lastTimeStep(SEQUENCES).withMasks(Masks.ofSteps());
    }

    public static Fixture maskZeroNwc() {
        return RecurrentWrapperCases.maskZero(
            new Branches.Layout(sequences(2, 7).input().indicesBelow(2), NwcCases::stepLoss));
    }

    public static Fixture timeDistributedNwc() {
        return CausalCases.timeDistributed(sequences(3, 5).input());
    }

    public static Fixture conv1dNwc() {
        return SequenceCases.conv1dModes(sequences(3, 8)).untrainedIn(Release.M2_1);
    }

    public static Fixture conv1dCausalNwc() {
        return CausalCases.causal(sequences(3, 7)).untrainedIn(Release.M2_1);
    }

    @Except(in = Release.BETA7, because = "the layer ignores the order of axes")
    @Except(in = Release.M2_1, because = "the layer reshapes its result wrongly")
    public static Fixture pooling1dNwc() {
        return SequenceCases.pooling1d(sequences(3, 8));
    }

    @Except(in = Release.BETA7, because = "it flattens the sequence as NCW")
    public static Fixture batchNormOfSequencesNwc() {
        Layer batchNorm = new BatchNormalization.Builder().dataFormat(CNN2DFormat.NHWC).build();
        return new Stack(sequences(3, 5).input())
            .add(lstm(4), batchNorm, stepRegression(3))
            .trial()
            .untrained();
    }

    public static Fixture globalPoolingOfSequencesNwc() {
        return ClassicCases.globalPooling(sequences(3, 5).input(), lstm(4))
            .untrainedIn(Release.M2_1);
    }

    /** One release does not save a MergeVertex's axis. */
    public static Fixture mergeNwc() {
        var graph = new Graph();
        String x = graph.input("x", SEQUENCES.input());
        graph.output("merge", new MergeVertex(), stepLoss(), graph.layers("a", x, lstm(3)), x);
        return graph.trial().notReloadedIn(Release.BETA7);
    }

    public static Fixture embeddingSequenceNwc() {
        return new Stack(Input.of(null, 5).indicesBelow(7))
            .add(new EmbeddingSequenceLayer.Builder()
                    .nIn(7)
                    .nOut(4)
                    .inputLength(5)
                    .outputDataFormat(RNNFormat.NWC)
                    .build())
            .add(new RnnLossLayer.Builder(LossFunction.MCXENT)
                    .dataFormat(RNNFormat.NWC)
                    .activation(Activation.SOFTMAX)
                    .build())
            .trial()
            .untrained(); // See stepLoss.
    }

    public static Fixture repeatVectorNwc() {
        return new Stack(Input.vectors(5))
            .add(dense(3), new RepeatVector.Builder<>(4).dataFormat(RNNFormat.NWC).build(), lstm(2),
                stepRegression(3))
            .trial();
    }

    public static Fixture videoNwc() {
        return new Stack(sequences(2 * 3 * 4, 5).input())
            .preprocess(new RnnToCnnPreProcessor(3, 4, 2, RNNFormat.NWC))
            .add(convolution(3, 2, 2))
            .preprocess(new CnnToRnnPreProcessor(2, 3, 3, RNNFormat.NWC))
            .add(lstm(2), stepRegression(3))
            .trial();
    }

    private static Branches.Layout sequences(int features, int steps) {
        InputType type = InputType.recurrent(features, steps, RNNFormat.NWC);
        return new Branches.Layout(Input.of(type, steps, features), NwcCases::stepLoss);
    }

    /** RnnLossLayer cannot compute a score in this order. */
    private static Layer stepLoss() {
        return new RnnOutputLayer.Builder(LossFunction.MSE)
            .dataFormat(RNNFormat.NWC)
            .nOut(2)
            .activation(Activation.IDENTITY)
            .build();
    }
}
