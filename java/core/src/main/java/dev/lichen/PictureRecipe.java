package dev.lichen;

/**
 * How a {@link Picture} becomes a tensor. Each method changes this recipe and returns it.
 *
 * <p>Each element is {@code (sample * scale - mean) / deviation}, with samples running from 0 to
 * 255 at any depth. A quantised input gets that number quantised, or the samples themselves if
 * those three are left alone. What a recipe leaves open, the model's input settles.
 */
public final class PictureRecipe {
    /** What happens to a picture of other proportions. */
    public enum Fit {
        /** Each side is resized by itself. */
        STRETCH,
        /** The proportions are kept, and the centre is cropped. */
        CROP
    }

    /** The first three resize as Pillow does, and the last as OpenCV does by default. */
    public enum Resampling { BILINEAR, BICUBIC, NEAREST, OPENCV_BILINEAR }

    /** Whether channels come first or last. */
    public enum Layout { NCHW, NHWC }

    private static final int AS_PRESET = -1;
    private static final double[] NONE = {};

    private final String preset;
    private int width;
    private int height;
    // The choices have the numbers of lichen.h.
    private int fit = AS_PRESET;
    private int resampling = AS_PRESET;
    private int channels = AS_PRESET;
    private int layout = AS_PRESET;
    private double[] cropFraction = NONE;
    private double[] scale = NONE;
    private double[] mean = NONE;
    private double[] deviation = NONE;

    private PictureRecipe(String preset) {
        this.preset = preset;
    }

    /** Stretches, and scales to between 0 and 1. */
    public static PictureRecipe plain() {
        return new PictureRecipe(null);
    }

    /** Crops the central 87.5%, to 224x224 by default, and applies ImageNet's statistics. */
    public static PictureRecipe imagenet() {
        return new PictureRecipe("imagenet");
    }

    /** Does what Deeplearning4j's NativeImageLoader and ImagePreProcessingScaler do. */
    public static PictureRecipe dl4j() {
        return new PictureRecipe("dl4j");
    }

    /** The tensor's size, for an input that does not fix it. */
    public PictureRecipe size(int width, int height) {
        this.width = width;
        this.height = height;
        return this;
    }

    /** What happens to a picture of other proportions. */
    public PictureRecipe fit(Fit fit) {
        this.fit = fit.ordinal();
        return this;
    }

    /** How much of the resized short side a crop keeps. */
    public PictureRecipe cropFraction(double fraction) {
        cropFraction = new double[] {fraction};
        return this;
    }

    /** How it is resized. */
    public PictureRecipe resampling(Resampling resampling) {
        this.resampling = resampling.ordinal();
        return this;
    }

    /** The tensor's channels. */
    public PictureRecipe channels(Picture.Channels channels) {
        this.channels = channels.code();
        return this;
    }

    /** Where they are, for an input that does not show it. */
    public PictureRecipe layout(Layout layout) {
        this.layout = layout.ordinal() + 1;
        return this;
    }

    /** What samples are multiplied by. By default that is 1/255 for floats, and 1 for integers. */
    public PictureRecipe scale(double scale) {
        this.scale = new double[] {scale};
        return this;
    }

    /** One for all channels, or one for each, in the tensor's order. */
    public PictureRecipe mean(double... mean) {
        this.mean = perChannel(mean);
        return this;
    }

    /** One for all channels, or one for each, in the tensor's order. */
    public PictureRecipe deviation(double... deviation) {
        this.deviation = perChannel(deviation);
        return this;
    }

    void writeTo(Request request) {
        request.text(preset).integer(width).integer(height);
        request.integer(fit).integer(resampling).integer(channels).integer(layout);
        request.reals(cropFraction).reals(scale).reals(mean).reals(deviation);
    }

    private static double[] perChannel(double[] numbers) {
        if (numbers.length != 1 && numbers.length != 3 && numbers.length != 4) {
            throw new IllegalArgumentException(
                "a picture has 1, 3 or 4 channels, and not " + numbers.length);
        }
        return numbers.clone();
    }
}
