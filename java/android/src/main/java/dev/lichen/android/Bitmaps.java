package dev.lichen.android;

import android.graphics.Bitmap;
import android.graphics.Color;
import dev.lichen.Picture;

/**
 * Makes pictures of bitmaps.
 *
 * <pre>{@code
 * Tensor input = Bitmaps.toPicture(photo).toTensor(PictureRecipe.imagenet(), info);
 * }</pre>
 */
public final class Bitmaps {
    private Bitmaps() {}

    /**
     * Copies a bitmap of any configuration, as 8-bit sRGB that is not premultiplied. That of an
     * ALPHA_8 bitmap is grey, with the alpha as its samples.
     */
    public static Picture toPicture(Bitmap bitmap) {
        if (bitmap.getConfig() == Bitmap.Config.HARDWARE) {
            return download(bitmap);
        }
        int width = bitmap.getWidth();
        int height = bitmap.getHeight();
        int[] argb = new int[Math.multiplyExact(width, height)];
        // Unlike copyPixelsToBuffer, this undoes premultiplying and converts the colour space.
        bitmap.getPixels(argb, 0, width, 0, 0, width, height);
        if (bitmap.getConfig() == Bitmap.Config.ALPHA_8) {
            return Picture.of(alphas(argb), width, height, Picture.Channels.GREY);
        }
        return Picture.ofArgb(argb, width, height);
    }

    private static Picture download(Bitmap hardware) {
        Bitmap copy = hardware.copy(Bitmap.Config.ARGB_8888, false);
        if (copy == null) {
            throw new IllegalStateException("Android could not copy the bitmap from the GPU");
        }
        try {
            return toPicture(copy);
        } finally {
            copy.recycle();
        }
    }

    private static byte[] alphas(int[] argb) {
        byte[] alphas = new byte[argb.length];
        for (int i = 0; i < argb.length; i++) {
            alphas[i] = (byte) Color.alpha(argb[i]);
        }
        return alphas;
    }
}
