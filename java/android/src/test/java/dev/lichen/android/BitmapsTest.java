package dev.lichen.android;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.graphics.Bitmap;
import android.graphics.Color;
import dev.lichen.Picture;
import dev.lichen.PictureRecipe;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowNativeBitmap;

/** These run on Android's own graphics code, built for the host. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 34, manifest = Config.NONE)
public class BitmapsTest {
    private static final int[] COLOURS = {
        Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW, Color.BLACK, Color.WHITE};
    private static final float[] SAMPLES = {
        255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 0, 0, 0, 0, 255, 255, 255};

    /** There is no GPU, but Android refuses the pixels of a bitmap that claims to be on one. */
    @Implements(Bitmap.class)
    public static class Pretender extends ShadowNativeBitmap {
        Bitmap.Config configuration = Bitmap.Config.ARGB_8888;

        @Implementation
        protected Bitmap.Config getConfig() {
            return configuration;
        }
    }

    private static float[] samples(Bitmap bitmap) {
        PictureRecipe recipe = PictureRecipe.plain().scale(1).layout(PictureRecipe.Layout.NHWC);
        recipe = recipe.channels(Picture.Channels.RGB);
        return Bitmaps.toPicture(bitmap).toTensor(recipe).floats();
    }

    private static Bitmap colours() {
        return Bitmap.createBitmap(COLOURS, 3, 2, Bitmap.Config.ARGB_8888);
    }

    @Test
    public void eachConfigurationGivesItsColours() {
        Bitmap.Config[] configurations = {
            Bitmap.Config.ARGB_8888, Bitmap.Config.RGB_565, Bitmap.Config.RGBA_F16};
        for (Bitmap.Config configuration : configurations) {
            Bitmap bitmap = colours().copy(configuration, false);
            assertEquals(configuration, bitmap.getConfig());
            assertArrayEquals(configuration.name(), SAMPLES, samples(bitmap), 0);
        }
    }

    @Test
    @Config(shadows = Pretender.class)
    public void aHardwareBitmapIsCopiedAndKept() {
        Bitmap bitmap = colours();
        Shadow.<Pretender>extract(bitmap).configuration = Bitmap.Config.HARDWARE;
        assertThrows(IllegalStateException.class, () -> bitmap.getPixel(0, 0));
        assertArrayEquals(SAMPLES, samples(bitmap), 0);
        assertFalse(bitmap.isRecycled());
    }

    @Test
    public void translucentColoursAreNotDarkened() {
        Bitmap bitmap = Bitmap.createBitmap(1, 1, Bitmap.Config.ARGB_8888);
        bitmap.setPixel(0, 0, Color.argb(51, 200, 100, 50));
        assertTrue(bitmap.isPremultiplied());
        assertArrayEquals(new float[] {200, 100, 50}, samples(bitmap), 0);
    }

    @Test
    public void aMaskIsGrey() {
        Bitmap bitmap = Bitmap.createBitmap(1, 1, Bitmap.Config.ALPHA_8);
        bitmap.eraseColor(Color.argb(200, 0, 0, 0));
        assertArrayEquals(new float[] {200, 200, 200}, samples(bitmap), 0);
    }

    @Test
    public void aRecycledBitmapIsRefused() {
        Bitmap bitmap = colours();
        bitmap.recycle();
        Exception failure = assertThrows(IllegalStateException.class, () -> samples(bitmap));
        assertTrue(failure.getMessage().contains("recycled"));
    }
}
