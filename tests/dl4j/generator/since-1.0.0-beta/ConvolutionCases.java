import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.Convolution2D;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Deconvolution2D;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;

/** The two-dimensional convolutions. */
final class ConvolutionCases extends Layers {
    private static final Branches.Layout PICTURES = Branches.Layout.pictures(3, 7, 6);

    public static Fixture conv2d() {
        return MklDnn.without(() -> conv2d(PICTURES));
    }

    public static Fixture depthwise() {
        return depthwise(PICTURES);
    }

    public static Fixture separable() {
        return separable(PICTURES);
    }

    public static Fixture deconv2d() {
        return deconv2d(Branches.Layout.pictures(3, 3, 4));
    }

    /** Most releases fail to compute its gradient. */
    public static Fixture deconv2dDilated() {
        return new Branches(Branches.Layout.pictures(3, 2, 3))
            .add("truncate",
                new Deconvolution2D.Builder(2, 3).dilation(2, 1).stride(1, 2).nOut(2).build())
            .add("same",
                new Deconvolution2D.Builder(2, 3)
                    .dilation(3, 2)
                    .stride(2, 1)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(2)
                    .build())
            .trial()
            .untrained();
    }

    static Trial conv2d(Branches.Layout layout) {
        return new Branches(layout)
            .add("truncate",
                new ConvolutionLayer.Builder(3, 2).stride(2, 3).padding(1, 0).nOut(2).build())
            .add("strict",
                new ConvolutionLayer.Builder(3, 2)
                    .stride(2, 3)
                    .padding(0, 1)
                    .convolutionMode(ConvolutionMode.Strict)
                    .nOut(2)
                    .build())
            .add("same",
                new ConvolutionLayer.Builder(2, 3)
                    .stride(3, 2)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(2)
                    .build())
            .add("dilated",
                new ConvolutionLayer.Builder(3, 2).dilation(2, 3).hasBias(false).nOut(2).build())
            .add("dilated_same",
                new Convolution2D.Builder(2, 3)
                    .dilation(3, 2)
                    .stride(2, 3)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(2)
                    .build())
            .trial();
    }

    static Trial depthwise(Branches.Layout layout) {
        return new Branches(layout)
            .add("plain", depthwiseBuilder(3, 2).stride(2, 3).depthMultiplier(1).build())
            .add("multiplied",
                depthwiseBuilder(4, 2).stride(3, 2).padding(1, 0).depthMultiplier(2).build())
            .add("same",
                depthwiseBuilder(2, 3)
                    .stride(3, 4)
                    .convolutionMode(ConvolutionMode.Same)
                    .depthMultiplier(2)
                    .build())
            .add("dilated",
                depthwiseBuilder(3, 2).dilation(3, 2).hasBias(false).depthMultiplier(2).build())
            .trial();
    }

    static Trial separable(Branches.Layout layout) {
        return new Branches(layout)
            .add("plain", new SeparableConvolution2D.Builder(3, 2).stride(2, 3).nOut(2).build())
            .add("multiplied",
                new SeparableConvolution2D.Builder(4, 2)
                    .stride(3, 2)
                    .padding(1, 0)
                    .depthMultiplier(2)
                    .nOut(4)
                    .build())
            .add("same",
                new SeparableConvolution2D.Builder(2, 3)
                    .stride(3, 4)
                    .convolutionMode(ConvolutionMode.Same)
                    .depthMultiplier(2)
                    .nOut(2)
                    .build())
            .add("dilated",
                new SeparableConvolution2D.Builder(3, 2)
                    .dilation(3, 2)
                    .hasBias(false)
                    .depthMultiplier(2)
                    .nOut(2)
                    .build())
            .trial();
    }

    static Trial deconv2d(Branches.Layout layout) {
        var branches =
            new Branches(layout)
                .add("truncate", new Deconvolution2D.Builder(3, 2).stride(2, 1).nOut(2).build())
                .add("padded",
                    new Deconvolution2D.Builder(4, 3)
                        .stride(1, 2)
                        .padding(1, 2)
                        .hasBias(false)
                        .nOut(2)
                        .build());
        // The releases before it refuse this mode.
        if (Release.CURRENT.isAtLeast(Release.BETA4)) {
            branches.add("same",
                new Deconvolution2D.Builder(3, 4)
                    .stride(2, 1)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(2)
                    .build());
        }
        return branches.trial();
    }

    /** The first releases that have the layer cannot infer its number of channels. */
    private static DepthwiseConvolution2D.Builder depthwiseBuilder(int height, int width) {
        var builder = new DepthwiseConvolution2D.Builder(height, width);
        return Release.CURRENT.isAtLeast(Release.BETA4) ? builder : builder.nIn(3);
    }
}
