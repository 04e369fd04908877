package dev.lichen;

import java.util.List;
import java.util.Objects;

/**
 * The filters. Each method takes the usual settings, and {@link Filter#with(String, String)} any
 * other. docs/filters.md defines them all.
 *
 * <pre>{@code
 * Pixels smooth = Filters.median(2).with("window", "disc").apply(scene);
 * }</pre>
 */
public final class Filters {
    private Filters() {}

    /** Every filter that has a name, with its settings: enough to make dialogs from. */
    public static List<FilterInfo> list() {
        return Request.to("list filters").send().list(FilterInfo::new);
    }

    /** One of {@link #list}, with its defaults. */
    public static Filter named(String name) {
        Objects.requireNonNull(name, "name");
        Filter.Origin origin = (chain, number, models) -> {
            return Request.to("add filter").integer(chain).text(name).send().integer();
        };
        return new Filter(name, origin, null);
    }

    /** The gradient's magnitude, as ImageJ's Find Edges gives it. */
    public static Filter sobel() {
        return named("sobel");
    }

    /** Blurs as ImageJ's Gaussian Blur does. */
    public static Filter gaussian(double sigma) {
        return named("gaussian").with("sigma", sigma);
    }

    /** Convolves with a row or a matrix of weights, as SciPy does in its mode "nearest". */
    public static Filter convolve(Tensor kernel) {
        return named("convolve").with("kernel", kernel);
    }

    /** The mean of the square round each pixel. */
    public static Filter mean(int radius) {
        return named("mean").with("radius", radius);
    }

    /** The variance of the square round each pixel, in float32. */
    public static Filter variance(int radius) {
        return named("variance").with("radius", radius);
    }

    /** The median of the square round each pixel. */
    public static Filter median(int radius) {
        return named("median").with("radius", radius);
    }

    /** The lowest sample of the square round each pixel. */
    public static Filter minimum(int radius) {
        return named("minimum").with("radius", radius);
    }

    /** The highest sample of the square round each pixel. */
    public static Filter maximum(int radius) {
        return named("maximum").with("radius", radius);
    }

    /** The responses of a bank of Gabor kernels, as bands. */
    public static Filter gabor() {
        return named("gabor");
    }

    /** Local binary patterns of so many points on a circle. */
    public static Filter lbp(int points, double radius) {
        return named("lbp").with("points", points).with("radius", radius);
    }

    /** Haralick's texture features of the square round each pixel, as bands. */
    public static Filter haralick(int radius) {
        return named("haralick").with("radius", radius);
    }

    /** Undoes a known blur. A point spread function with three axes takes a stack as a volume. */
    public static Filter richardsonLucy(Tensor psf, int iterations) {
        return named("richardson-lucy").with("psf", psf).with("iterations", iterations);
    }

    /** Shifts and scales by percentiles of the whole image. */
    public static Filter normalize() {
        return named("normalize");
    }

    /** The number of each pixel's highest band. */
    public static Filter argmax() {
        return named("argmax");
    }

    /** A pixel expression as text, such as "(a[1, 0] - a[-1, 0]) / 2". */
    public static Filter expression(String source) {
        return named("expression").with("source", source);
    }

    /** Pixel expressions that are written in Java. Each result becomes a band of float32. */
    public static Filter expression(Expression... results) {
        return new ExpressionWriter(results).toFilter();
    }

    /**
     * An OpenCL kernel of your own, for a chain on an OpenCL device.
     *
     * @param halo how far from its pixel the kernel reads
     */
    public static Filter opencl(String source, int halo) {
        return named("opencl").with("source", source).with("halo", halo);
    }

    /**
     * A network that maps images to images, or a classifier of each pixel's bands. Its settings are
     * "output", "layout" and "labels". A chain keeps working when the model is closed.
     */
    public static Filter model(Model model) {
        Objects.requireNonNull(model, "model");
        Filter.Origin origin = (chain, number, models) -> {
            long address = model.handle().acquire();
            models.add(model.handle());
            return Request.to("add model").integer(chain).integer(address).send().integer();
        };
        return new Filter("model", origin, null);
    }

    /**
     * Your own code, tile by tile on all of the chain's threads. The result has the type and bands
     * of the input.
     *
     * @param halo how far from a pixel its result looks
     */
    public static Filter function(int halo, TileFunction function) {
        return function(halo, 0, 0, function);
    }

    /** The same, for a result of another type or number of bands. */
    public static Filter function(int halo, ElementType type, int bands, TileFunction function) {
        return function(halo, ImageSpec.requireSampleType(type).code(), bands, function);
    }

    private static Filter function(int halo, int typeCode, int bands, TileFunction function) {
        Filter.Origin origin = (chain, number, models) -> {
            Request request = Request.to("add function").integer(chain).integer(number);
            return request.integer(halo).integer(typeCode).integer(bands).send().integer();
        };
        return new Filter("function", origin, Objects.requireNonNull(function, "function"));
    }
}
