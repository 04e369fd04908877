package dev.lichen.imagej;

import dev.lichen.Pixels;
import ij.ImagePlus;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** One sample of each pixel in an array: ImageJ's, or a tile's. */
final class Band {
    private static final int CHUNK = 1024;
    private static final int SIGNED_ZERO = 32768;

    private final Object array;
    /** The index of the first sample; or in an int[] of colours, the channel's lowest bit. */
    private final int first;
    private final int step;
    /** How 0 is stored. */
    private final int zero;
    private final float[] chunk = new float[CHUNK];

    private Band(Object array, int first, int step, int zero) {
        this.array = array;
        this.first = first;
        this.step = step;
        this.zero = zero;
    }

    static Band of(Object samples) {
        return new Band(samples, 0, 1, 0);
    }

    static Band of(Pixels tile, int z, int band) {
        return new Band(tile.slice(z), band, tile.spec().bands(), 0);
    }

    /** Those of one of the image's planes: three if it is RGB, and else one. */
    static List<Band> allOf(Object plane, ImagePlus image) {
        if (plane instanceof int[]) {
            return Arrays.asList(
                new Band(plane, 16, 1, 0), new Band(plane, 8, 1, 0), new Band(plane, 0, 1, 0));
        }
        return Collections.singletonList(new Band(plane, 0, 1, isSigned(image) ? SIGNED_ZERO : 0));
    }

    static boolean isSigned(ImagePlus image) {
        return image.getBitDepth() == 16 && image.getCalibration().isSigned16Bit();
    }

    /** Copies a run of pixels. An integer type rounds half up and saturates, and takes NaN as 0. */
    void copy(int pixel, Band target, int targetPixel, int count) {
        if (array.getClass() == target.array.getClass() && isPlain() && target.isPlain()) {
            System.arraycopy(array, pixel, target.array, targetPixel, count);
            return;
        }
        for (int done = 0; done < count; done += CHUNK) {
            int length = Math.min(CHUNK, count - done);
            read(pixel + done, chunk, length);
            target.write(targetPixel + done, chunk, length);
        }
    }

    private boolean isPlain() {
        return step == 1 && zero == 0 && !(array instanceof int[]);
    }

    private void read(int pixel, float[] values, int count) {
        int start = first + pixel * step;
        if (array instanceof byte[]) {
            byte[] bytes = (byte[]) array;
            for (int i = 0; i < count; i++) {
                values[i] = bytes[start + i * step] & 0xFF;
            }
        } else if (array instanceof short[]) {
            short[] shorts = (short[]) array;
            for (int i = 0; i < count; i++) {
                values[i] = (shorts[start + i * step] & 0xFFFF) - zero;
            }
        } else if (array instanceof float[]) {
            float[] floats = (float[]) array;
            for (int i = 0; i < count; i++) {
                values[i] = floats[start + i * step];
            }
        } else {
            int[] colours = (int[]) array;
            for (int i = 0; i < count; i++) {
                values[i] = colours[pixel + i] >> first & 0xFF;
            }
        }
    }

    private void write(int pixel, float[] values, int count) {
        int start = first + pixel * step;
        if (array instanceof byte[]) {
            byte[] bytes = (byte[]) array;
            for (int i = 0; i < count; i++) {
                bytes[start + i * step] = (byte) stored(values[i], 0xFF);
            }
        } else if (array instanceof short[]) {
            short[] shorts = (short[]) array;
            for (int i = 0; i < count; i++) {
                shorts[start + i * step] = (short) stored(values[i], 0xFFFF);
            }
        } else if (array instanceof float[]) {
            float[] floats = (float[]) array;
            for (int i = 0; i < count; i++) {
                floats[start + i * step] = values[i];
            }
        } else {
            int[] colours = (int[]) array;
            for (int i = 0; i < count; i++) {
                colours[pixel + i] =
                    colours[pixel + i] & ~(0xFF << first) | stored(values[i], 0xFF) << first;
            }
        }
    }

    private int stored(float value, int highest) {
        return Math.max(-zero, Math.min(Math.round(value), highest - zero)) + zero;
    }
}
