package dev.lichen;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A photograph, to be made into a model's input.
 *
 * <pre>{@code
 * int[] argb = image.getRGB(0, 0, width, height, null, 0, width);
 * Tensor input = Picture.ofArgb(argb, width, height)
 *                    .toTensor(PictureRecipe.imagenet(), model.inputs().get(0));
 * }</pre>
 *
 * <p>It is a view of the pixels that it was made from.
 */
public final class Picture {
    /** The channels of a pixel, in the order that they have in memory. */
    public enum Channels {
        GREY(1),
        RGB(3),
        BGR(3),
        RGBA(4),
        BGRA(4);

        private final int count;

        Channels(int count) {
            this.count = count;
        }

        /** As lichen_channels has it. */
        int code() {
            return ordinal() + 1;
        }
    }

    /** An array, or a buffer that begins with the first pixel. */
    private final Object pixels;
    private final long byteCount;
    private final int width;
    private final int height;
    private final long rowBytes;
    private final ElementType type;
    private final Channels channels;

    private Picture(Object pixels, long availableBytes, int width, int height, long rowBytes,
        ElementType type, Channels channels) {
        if (width < 1 || height < 1) {
            throw new IllegalArgumentException("a picture cannot be " + width + " by " + height);
        }
        long usedRowBytes = (long) width * channels.count * type.bytes();
        if (rowBytes != 0 && rowBytes < usedRowBytes) {
            throw new IllegalArgumentException(
                "rows of " + usedRowBytes + " bytes cannot be " + rowBytes + " apart");
        }
        this.rowBytes = rowBytes == 0 ? usedRowBytes : rowBytes;
        if (usedRowBytes > availableBytes
            || height - 1 > (availableBytes - usedRowBytes) / this.rowBytes) {
            throw new IllegalArgumentException("the pixels have " + availableBytes
                + " bytes, too few for " + width + " by " + height);
        }
        byteCount = (height - 1) * this.rowBytes + usedRowBytes;
        this.pixels = pixels;
        this.width = width;
        this.height = height;
        this.type = type;
        this.channels = channels;
    }

    /** From integers of the form 0xAARRGGBB, as BufferedImage, Bitmap and ImageJ give them. */
    public static Picture ofArgb(int[] pixels, int width, int height) {
        return new Picture(
            pixels, 4L * pixels.length, width, height, 0, ElementType.UINT8, Channels.BGRA);
    }

    /** From unsigned 8-bit samples. */
    public static Picture of(byte[] samples, int width, int height, Channels channels) {
        return new Picture(samples, samples.length, width, height, 0, ElementType.UINT8, channels);
    }

    /** From unsigned 16-bit samples. */
    public static Picture of(short[] samples, int width, int height, Channels channels) {
        return new Picture(
            samples, 2L * samples.length, width, height, 0, ElementType.UINT16, channels);
    }

    /**
     * From unsigned 8-bit samples at a buffer's position, as a camera gives them. A direct buffer
     * is not copied.
     *
     * @param rowBytes from one row to the next, or 0 if they adjoin
     */
    public static Picture wrap(
        ByteBuffer samples, int width, int height, int rowBytes, Channels channels) {
        return new Picture(samples.slice(), samples.remaining(), width, height, rowBytes,
            ElementType.UINT8, channels);
    }

    /** In pixels. */
    public int width() {
        return width;
    }

    /** In pixels. */
    public int height() {
        return height;
    }

    /**
     * Makes a batch of one picture for a model's input, which settles the element type, the rank,
     * and what the recipe leaves open.
     */
    public Tensor toTensor(PictureRecipe recipe, ValueInfo input) {
        return convert(recipe, Objects.requireNonNull(input, "input"));
    }

    /** Makes a float32 batch of one picture, with four axes. */
    public Tensor toTensor(PictureRecipe recipe) {
        return convert(recipe, null);
    }

    private Tensor convert(PictureRecipe recipe, ValueInfo input) {
        try (Block samples = pixels instanceof ByteBuffer ? Block.of((ByteBuffer) pixels)
                                                          : Block.copyOf(pixels, byteCount)) {
            Request request = Request.to("convert picture").integer(samples.address());
            request.integer(width).integer(height).integer(rowBytes);
            request.integer(type.code()).integer(channels.code());
            recipe.writeTo(request);
            request.flag(input != null);
            if (input != null) {
                input.writeTo(request);
            }
            return (Tensor) NativeValues.take(request.send().integer());
        }
    }
}
