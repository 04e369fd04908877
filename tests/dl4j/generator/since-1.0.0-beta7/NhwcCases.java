import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;

/**
 * The cases over pictures again, with the channels last. Layers take the order from their input.
 */
final class NhwcCases extends Layers {
    public static Fixture lenetNhwc() {
        return ClassicCases.lenet(defaults(), pictures(2, 9, 8).input());
    }

    public static Fixture conv2dNhwc() {
        return ConvolutionCases.conv2d(pictures(3, 7, 6));
    }

    public static Fixture depthwiseNhwc() {
        return ConvolutionCases.depthwise(pictures(3, 7, 6));
    }

    public static Fixture separableNhwc() {
        return ConvolutionCases.separable(pictures(3, 7, 6));
    }

    public static Fixture deconv2dNhwc() {
        return ConvolutionCases.deconv2d(pictures(3, 2, 4));
    }

    public static Fixture pooling2dNhwc() {
        return SpatialCases.pooling2d(pictures(2, 7, 6));
    }

    public static Fixture resizing2dNhwc() {
        return SpatialCases.resizing2d(pictures(3, 2, 3));
    }

    public static Fixture spaceToDepthNhwc() {
        return SpatialCases.spaceToDepth(pictures(3, 4, 6));
    }

    public static Fixture spaceToBatchNhwc() {
        return SpatialCases.spaceToBatch(pictures(3, 3, 4));
    }

    public static Fixture channelwiseNhwc() {
        return SpatialCases.channelwise(pictures(6, 2, 3));
    }

    /** One release does not save a MergeVertex's axis. */
    public static Fixture verticesOfPicturesNhwc() {
        return SpatialCases.vertices(pictures(2, 3, 2)).notReloadedIn(Release.BETA7);
    }

    public static Fixture locallyConnected2dNhwc() {
        return SpatialCases.locallyConnected2d(pictures(3, 4, 5));
    }

    public static Fixture globalPoolingOfPicturesNhwc() {
        return ClassicCases.globalPooling(pictures(3, 2, 5).input(), convolution(4, 1, 1));
    }

    @Except(in = Release.BETA7, because = "the layer ignores the order of axes")
    public static Fixture yoloNhwc() {
        return SpatialCases.yolo(pictures(3, 3, 4).input());
    }

    private static Branches.Layout pictures(int channels, int height, int width) {
        InputType type = InputType.convolutional(height, width, channels, CNN2DFormat.NHWC);
        return new Branches.Layout(Input.of(type, height, width, channels), Branches::pictureLoss);
    }
}
