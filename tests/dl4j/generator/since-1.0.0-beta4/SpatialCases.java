import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.graph.L2Vertex;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.CnnLossLayer;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.LocallyConnected2D;
import org.deeplearning4j.nn.conf.layers.PReLULayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SpaceToBatchLayer;
import org.deeplearning4j.nn.conf.layers.SpaceToDepthLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling2D;
import org.deeplearning4j.nn.conf.layers.ZeroPaddingLayer;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping2D;
import org.deeplearning4j.nn.conf.layers.objdetect.Yolo2OutputLayer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The layers that pool or rearrange pictures. */
final class SpatialCases extends Layers {
    public static Fixture pooling2d() {
        return pooling2d(Branches.Layout.pictures(2, 7, 6));
    }

    public static Fixture pooling2dDilated() {
        var branches = new Branches(Branches.Layout.pictures(2, 7, 6)).after(convolution(3, 1, 1));
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            branches.add(type.name().toLowerCase(Locale.ROOT),
                pooling(type, 3, 2).stride(1, 2).dilation(3, 2).build());
        }
        return MklDnn.without(branches::trial);
    }

    public static Fixture resizing2d() {
        return resizing2d(Branches.Layout.pictures(3, 2, 3));
    }

    public static Fixture spaceToDepth() {
        return spaceToDepth(Branches.Layout.pictures(3, 4, 6));
    }

    @Except(in = Release.BETA4, because = "the layer takes the channels for a side")
    public static Fixture spaceToBatch() {
        return spaceToBatch(Branches.Layout.pictures(3, 3, 4));
    }

    public static Fixture channelwise() {
        return channelwise(Branches.Layout.pictures(6, 2, 3));
    }

    public static Fixture verticesOfPictures() {
        return vertices(Branches.Layout.pictures(2, 3, 2));
    }

    public static Fixture locallyConnected2d() {
        return locallyConnected2d(Branches.Layout.pictures(3, 4, 5));
    }

    @Except(in = {Release.BETA4, Release.BETA6, Release.BETA7}, because = "results must be square")
    public static Fixture locallyConnected2dOblong() {
        return locallyConnected2d(Branches.Layout.pictures(3, 5, 4));
    }

    /** At inference the layer writes over its input, so each branch makes its own. */
    public static Fixture prelu() {
        return new Branches(Branches.Layout.pictures(2, 3, 4))
            .add("unshared", convolution(2, 1, 1), prelu(2, 3, 4).build())
            .add("per_channel", convolution(2, 1, 1), prelu(2, 3, 4).sharedAxes(2, 3).build())
            .add("shared_rows", convolution(2, 1, 1), prelu(2, 3, 4).sharedAxes(2).build())
            .addWhole("of_vectors", dense(5), prelu(5).build(), loss())
            .trial()
            .untrained(); // DL4J refuses the gradient of a slope that many elements share.
    }

    public static Fixture globalPoolingOptions() {
        return new Branches(Branches.Layout.pictures(3, 4, 5))
            .after(convolution(3, 1, 1))
            .add("kept_axes",
                new GlobalPoolingLayer.Builder(PoolingType.AVG).collapseDimensions(false).build())
            .addWhole("columns",
                new GlobalPoolingLayer.Builder(PoolingType.MAX).poolingDimensions(2).build())
            .trial()
            .untrained(); // The gradient assumes the default axes.
    }

    /** Pictures of several widths, padded to one. */
    public static Fixture globalPoolingOfPicturesMasked() {
        INDArray mask = Tensors.of(sizes(2, 1, 1, 5), 1, 1, 1, 1, 0, 1, 1, 0, 0, 0);
        return ClassicCases.globalPooling(Input.pictures(3, 4, 5), convolution(4, 1, 1))
            .withMasks(mask);
    }

    public static Fixture yolo() {
        return yolo(Input.pictures(3, 3, 4));
    }

    static Trial pooling2d(Branches.Layout layout) {
        var branches = new Branches(layout).after(convolution(3, 1, 1));
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            String name = type.name().toLowerCase(Locale.ROOT);
            branches.add(name + "_padded", pooling(type, 3, 2).stride(3, 4).padding(1, 1).build());
            branches.add(name + "_same",
                pooling(type, 4, 3).stride(4, 2).convolutionMode(ConvolutionMode.Same).build());
        }
        return branches.trial();
    }

    private static PReLULayer.Builder prelu(long... exampleShape) {
        return new PReLULayer.Builder().inputShape(exampleShape).weightInit(WeightInit.ZERO);
    }

    static SubsamplingLayer.Builder pooling(PoolingType type, int height, int width) {
        return new SubsamplingLayer.Builder(type).kernelSize(height, width).pnorm(3);
    }

    static Trial resizing2d(Branches.Layout layout) {
        return new Branches(layout)
            .after(convolution(2, 1, 1))
            .add("padding", new ZeroPaddingLayer(1, 0, 0, 2))
            .add("upsampling", new Upsampling2D.Builder().size(sizes(3, 2)).build())
            .add("cropping", new ZeroPaddingLayer(1, 2, 2, 0), new Cropping2D(0, 2, 1, 1))
            .trial();
    }

    static Trial spaceToDepth(Branches.Layout layout) {
        return new Branches(layout)
            .after(convolution(3, 1, 1))
            .add("space_to_depth", new SpaceToDepthLayer.Builder<>(2).build())
            .trial();
    }

    static Trial spaceToBatch(Branches.Layout layout) {
        int[][] padding = {{1, 0}, {0, 2}};
        return new Branches(layout)
            .after(convolution(2, 1, 1))
            .add("space_to_batch", new SpaceToBatchLayer.Builder<>(sizes(2, 3), padding).build())
            .trial();
    }

    static Trial channelwise(Branches.Layout layout) {
        return new Branches(layout)
            .add("batch_norm", batchNorm())
            .add("batch_norm_variance",
                new BatchNormalization.Builder().useLogStd(false).eps(0.1).build())
            .add("lrn",
                new LocalResponseNormalization.Builder().k(1.5).n(5).alpha(0.3).beta(0.6).build())
            .add("lrn_even", new LocalResponseNormalization.Builder().k(2).n(2).alpha(0.7).build())
            .addWhole("softmax",
                new CnnLossLayer.Builder(LossFunction.MCXENT)
                    .activation(Activation.SOFTMAX)
                    .build())
            .trial();
    }

    static Trial vertices(Branches.Layout layout) {
        var graph = new Graph();
        String x = graph.input("x", layout.input());
        String a = graph.layers("a", x, convolution(4, 1, 1));
        String b = graph.layers("b", x, convolution(4, 1, 1));
        VertexCases.addVertices(
            graph, layout.loss(), a, b, graph.layers("c", a, convolution(4, 1, 1)));
        graph.output("distance", new L2Vertex(), loss(), a, b);
        return graph.trial();
    }

    /** Its results are square for an input of 4 by 5, as the older releases need them to be. */
    static Trial locallyConnected2d(Branches.Layout layout) {
        return new Branches(layout)
            .add("truncate",
                new LocallyConnected2D.Builder()
                    .kernelSize(3, 2)
                    .stride(1, 2)
                    .convolutionMode(ConvolutionMode.Truncate)
                    .nOut(4)
                    .build())
            .add("same",
                new LocallyConnected2D.Builder()
                    .kernelSize(2, 4)
                    .stride(2, 3)
                    .convolutionMode(ConvolutionMode.Same)
                    .hasBias(false)
                    .nOut(2)
                    .build())
            .trial()
            .untrainedIn(Release.BETA4); // It keeps the size of its first batch.
    }

    /** Two boxes and three classes. It is untrained, since its labels would have to be objects. */
    static Trial yolo(Input input) {
        INDArray priors = Tensors.of(sizes(2, 2), 0.5, 1.25, 2, 0.75);
        return new Stack(input)
            .add(new ConvolutionLayer.Builder(2, 2)
                    .nOut(2 * (5 + 3))
                    .activation(Activation.IDENTITY)
                    .build())
            .add(new Yolo2OutputLayer.Builder().boundingBoxPriors(priors).build())
            .trial()
            .untrained();
    }
}
