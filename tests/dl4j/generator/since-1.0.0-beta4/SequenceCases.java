import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.graph.rnn.ReverseTimeSeriesVertex;
import org.deeplearning4j.nn.conf.layers.Convolution1D;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.EmbeddingSequenceLayer;
import org.deeplearning4j.nn.conf.layers.LocallyConnected1D;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnLossLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling1D;
import org.deeplearning4j.nn.conf.layers.ZeroPadding1DLayer;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping1D;
import org.deeplearning4j.nn.conf.layers.misc.RepeatVector;
import org.deeplearning4j.nn.conf.layers.util.MaskLayer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The layers over sequences that have no state. */
final class SequenceCases extends Layers {
    private static final Branches.Layout SEQUENCES = Branches.Layout.sequences(3, 8);
    private static final Branches.Layout MASKABLE = Branches.Layout.sequences(4, Masks.STEPS);

    public static Fixture conv1dModes() {
        return conv1dModes(SEQUENCES);
    }

    /** A layer that shortens the sequence shortens its mask too. */
    public static Fixture conv1dMasked() {
        return new Stack(MASKABLE.input())
            .add(new Convolution1DLayer.Builder(2, 1).nOut(5).build())
            .add(new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.AVG, 2, 2)
                    .convolutionMode(ConvolutionMode.Same)
                    .build())
            .add(globalPooling(PoolingType.AVG), regression(2))
            .trial()
            .withMasks(Tensors.of(
                sizes(3, Masks.STEPS), 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1));
    }

    public static Fixture pooling1d() {
        return pooling1d(SEQUENCES);
    }

    @Except(in = {Release.M1_1, Release.M2_1}, because = "it pads the features too")
    public static Fixture pooling1dPadded() {
        return new Branches(SEQUENCES)
            .after(lstm(3))
            .add("max", pooling1d(PoolingType.MAX, 3, 2, 1).build())
            .add("avg", pooling1d(PoolingType.AVG, 5, 3, 2).build())
            .trial();
    }

    public static Fixture resizing1d() {
        return resizing1d(Branches.Layout.sequences(3, 4));
    }

    @Except(in = Release.M2_1, because = "the layer takes the batch for the channels")
    public static Fixture batchNormOfSequences() {
        Stack stack = new Stack(SEQUENCES.input()).add(lstm(4), batchNorm(), stepRegression(3));
        return MklDnn.without(stack::trial);
    }

    public static Fixture locallyConnected1d() {
        return new Branches(SEQUENCES)
            .add("truncate",
                new LocallyConnected1D.Builder()
                    .kernelSize(4)
                    .stride(2)
                    .convolutionMode(ConvolutionMode.Truncate)
                    .nOut(2)
                    .build())
            .add("same",
                new LocallyConnected1D.Builder()
                    .kernelSize(2)
                    .stride(1)
                    .convolutionMode(ConvolutionMode.Same)
                    .hasBias(false)
                    .nOut(2)
                    .build())
            .trial();
    }

    public static Fixture embeddingSequence() {
        return embeddingSequence(Masks.STEPS);
    }

    public static Fixture embeddingSequenceMasked() {
        return embeddingSequence(Masks.STEPS).withMasks(Masks.ofSteps());
    }

    public static Fixture embeddingSequenceOfOneFeature() {
        return embeddingSequence(1, Masks.STEPS);
    }

    public static Fixture repeatVector() {
        return new Stack(Input.vectors(5))
            .add(dense(3), new RepeatVector.Builder<>(4).build(), lstm(2), stepRegression(3))
            .trial();
    }

    public static Fixture verticesOfSequences() {
        return vertices(Branches.Layout.sequences(2, 3));
    }

    public static Fixture maskLayersMasked() {
        var graph = new Graph();
        String x = graph.input("x", MASKABLE.input());
        graph.output("mask_layer", x, new MaskLayer(), Branches.sequenceLoss());
        graph.output("reversed", new ReverseTimeSeriesVertex(), Branches.sequenceLoss(), x);
        graph.output(
            "reversed_by_mask", new ReverseTimeSeriesVertex(x), Branches.sequenceLoss(), x);
        graph.output("softmax", x,
            new RnnLossLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).build());
        graph.output("dense", x, dense(2), Branches.sequenceLoss());
        return graph.trial().withMasks(Masks.ofSteps());
    }

    static Trial conv1dModes(Branches.Layout layout) {
        return new Branches(layout)
            .add("truncate",
                new Convolution1DLayer.Builder(4, 3, 2)
                    .convolutionMode(ConvolutionMode.Truncate)
                    .nOut(2)
                    .build())
            .add("same",
                new Convolution1DLayer.Builder(5, 3)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(2)
                    .build())
            .add("dilated",
                new Convolution1D.Builder(2, 1)
                    .dilation(3)
                    .convolutionMode(ConvolutionMode.Truncate)
                    .hasBias(false)
                    .nOut(4)
                    .build())
            .trial();
    }

    static Trial pooling1d(Branches.Layout layout) {
        var branches = new Branches(layout).after(lstm(3));
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            String name = type.name().toLowerCase(Locale.ROOT);
            branches.add(name, pooling1d(type, 3, 2, 0).build());
            branches.add(name + "_same",
                pooling1d(type, 5, 2, 0).convolutionMode(ConvolutionMode.Same).build());
        }
        return branches.trial();
    }

    static Trial resizing1d(Branches.Layout layout) {
        return new Branches(layout)
            .after(lstm(2))
            .add("padding", new ZeroPadding1DLayer(2, 1))
            .add("upsampling", new Upsampling1D.Builder(3).build())
            .add("cropping", new Cropping1D(1, 0))
            .trial();
    }

    static Trial vertices(Branches.Layout layout) {
        var graph = new Graph();
        String x = graph.input("x", layout.input());
        String a = graph.layers("a", x, lstm(4));
        String b = graph.layers("b", x, lstm(4));
        VertexCases.addVertices(graph, layout.loss(), a, b, graph.layers("c", a, lstm(4)));
        return graph.trial();
    }

    private static Subsampling1DLayer.Builder pooling1d(
        PoolingType type, int kernel, int stride, int padding) {
        return new Subsampling1DLayer.Builder(type, kernel, stride, padding).pnorm(3);
    }

    private static Trial embeddingSequence(int... exampleShape) {
        return new Stack(Input.of(null, exampleShape).indicesBelow(7))
            .add(new EmbeddingSequenceLayer.Builder()
                    .nIn(7)
                    .nOut(4)
                    .hasBias(true)
                    .inputLength(Masks.STEPS)
                    .build())
            .add(Branches.sequenceLoss())
            .trial();
    }
}
