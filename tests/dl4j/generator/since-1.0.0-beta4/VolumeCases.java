import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Cnn3DLossLayer;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.Subsampling3DLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling3D;
import org.deeplearning4j.nn.conf.layers.ZeroPadding3DLayer;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping3D;
import org.deeplearning4j.nn.conf.preprocessor.Cnn3DToFeedForwardPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToCnn3DPreProcessor;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The three-dimensional layers, in both orders of axes. */
final class VolumeCases extends Layers {
    static final Convolution3D.DataFormat NCDHW = Convolution3D.DataFormat.NCDHW;
    static final Convolution3D.DataFormat NDHWC = Convolution3D.DataFormat.NDHWC;

    public static Fixture conv3d() {
        return conv3d(NCDHW);
    }

    public static Fixture conv3dNdhwc() {
        return conv3d(NDHWC);
    }

    public static Fixture conv3dDilated() {
        Branches branches = new Branches(volumes(NCDHW, 2, 3, 4, 5))
                                .add("dilated",
                                    convolution3d(NCDHW, 2, 2, 2)
                                        .dilation(1, 2, 3)
                                        .convolutionMode(ConvolutionMode.Truncate)
                                        .nOut(3)
                                        .build());
        return MklDnn.without(branches::trial);
    }

    public static Fixture pooling3d() {
        return pooling3d(NCDHW);
    }

    public static Fixture pooling3dNdhwc() {
        return pooling3d(NDHWC);
    }

    /** DL4J's padding and cropping know only this order. */
    public static Fixture resizing3d() {
        return new Branches(volumes(NCDHW, 3, 2, 2, 3))
            .after(convolution3d(NCDHW, 1, 1, 1).nOut(2).build())
            .add("padding", new ZeroPadding3DLayer.Builder(1, 0, 0, 1, 2, 0).build())
            .add("upsampling", new Upsampling3D.Builder(1).size(sizes(1, 3, 2)).build())
            .add("cropping", new Cropping3D(0, 1, 1, 0, 0, 1))
            .trial();
    }

    public static Fixture flattening3d() {
        return flattening3d(NCDHW);
    }

    public static Fixture flattening3dNdhwc() {
        return flattening3d(NDHWC);
    }

    public static Fixture channelwise3d() {
        return channelwise3d(NCDHW);
    }

    public static Fixture channelwise3dNdhwc() {
        return channelwise3d(NDHWC);
    }

    public static Fixture globalPoolingOfVolumes() {
        return ClassicCases.globalPooling(
            volumes(NCDHW, 2, 2, 3, 4).input(), convolution3d(NCDHW, 1, 1, 1).nOut(3).build());
    }

    static Branches.Layout volumes(
        Convolution3D.DataFormat format, int channels, int depth, int height, int width) {
        InputType type = InputType.convolutional3D(format, depth, height, width, channels);
        int[] shape = format == NCDHW ? sizes(channels, depth, height, width)
                                      : sizes(depth, height, width, channels);
        return new Branches.Layout(
            Input.of(type, shape), () -> volumeLoss(format, Activation.IDENTITY));
    }

    static Convolution3D.Builder convolution3d(Convolution3D.DataFormat format, int... kernel) {
        return new Convolution3D.Builder(kernel).dataFormat(format);
    }

    private static Layer volumeLoss(Convolution3D.DataFormat format, Activation activation) {
        return new Cnn3DLossLayer.Builder(format)
            .lossFunction(LossFunction.MSE)
            .activation(activation)
            .build();
    }

    private static Trial conv3d(Convolution3D.DataFormat format) {
        return new Branches(volumes(format, 2, 3, 4, 5))
            .add("truncate",
                convolution3d(format, 2, 3, 4).stride(1, 2, 3).padding(0, 1, 1).nOut(3).build())
            .add("same",
                convolution3d(format, 3, 2, 1)
                    .stride(2, 3, 2)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(3)
                    .build())
            .add("no_bias", convolution3d(format, 3, 4, 2).hasBias(false).nOut(3).build())
            .trial();
    }

    private static Trial pooling3d(Convolution3D.DataFormat format) {
        var branches = new Branches(volumes(format, 2, 3, 4, 5))
                           .after(convolution3d(format, 1, 1, 1).nOut(3).build());
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG)) {
            String name = type.name().toLowerCase(Locale.ROOT);
            branches.add(name + "_padded",
                new Subsampling3DLayer.Builder(type)
                    .dataFormat(format)
                    .kernelSize(2, 3, 4)
                    .stride(1, 2, 3)
                    .padding(0, 1, 1)
                    .convolutionMode(ConvolutionMode.Truncate)
                    .build());
            branches.add(name + "_same",
                new Subsampling3DLayer.Builder(type)
                    .dataFormat(format)
                    .kernelSize(3, 2, 2)
                    .stride(2, 3, 2)
                    .convolutionMode(ConvolutionMode.Same)
                    .build());
        }
        return branches.trial();
    }

    private static Trial flattening3d(Convolution3D.DataFormat format) {
        return new Stack(Input.vectors(2 * 3 * 4 * 2))
            .preprocess(new FeedForwardToCnn3DPreProcessor(2, 3, 4, 2, format == NCDHW))
            .add(convolution3d(format, 1, 1, 1).nOut(3).build())
            .preprocess(new Cnn3DToFeedForwardPreProcessor(2, 3, 4, 3, format == NCDHW))
            .add(regression(3))
            .trial();
    }

    private static Trial channelwise3d(Convolution3D.DataFormat format) {
        return new Stack(volumes(format, 2, 2, 2, 4).input())
            .add(convolution3d(format, 1, 1, 1).nOut(3).build())
            .add(volumeLoss(format, Activation.SOFTMAX))
            .trial();
    }
}
