package dev.lichen;

import static dev.lichen.Fixtures.assertThrown;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.lichen.Picture.Channels;
import dev.lichen.PictureRecipe.Layout;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class PictureTest {
    private static ValueInfo input(ElementType type, long... shape) {
        try (Model model = Model.open(Onnx.identity(Onnx.tensor(type, shape)))) {
            return model.inputs().get(0);
        }
    }

    private static PictureRecipe unscaled() {
        return PictureRecipe.plain().scale(1);
    }

    @Test
    void argbGivesWhatDl4jLoaded() throws IOException {
        Path fixtures = Fixtures.DL4J.resolve("1.0.0-M2.1");
        BufferedImage image = ImageIO.read(fixtures.resolve("picture_colour.png").toFile());
        int width = image.getWidth();
        int[] argb = image.getRGB(0, 0, width, image.getHeight(), null, 0, width);
        Picture picture = Picture.ofArgb(argb, width, image.getHeight());
        for (Tensor loaded : Fixtures.tensors(fixtures.resolve("picture_colour.npz")).values()) {
            ValueInfo input = input(ElementType.FLOAT32, loaded.shape());
            Tensor tensor = picture.toTensor(PictureRecipe.dl4j().layout(Layout.NCHW), input);
            assertEquals(loaded.toString(), tensor.toString());
            assertArrayEquals(loaded.floats(), tensor.floats());
        }
    }

    @Test
    void theRecipeIsFollowed() {
        Picture picture = Picture.ofArgb(new int[] {0xFF102030, 0xFF405060}, 2, 1);
        assertArrayEquals(
            new float[] {16, 64, 32, 80, 48, 96}, picture.toTensor(unscaled()).floats());
        PictureRecipe recipe = unscaled().channels(Channels.BGR).layout(Layout.NHWC);
        recipe.mean(8, 4, 2).deviation(2);
        assertArrayEquals(new float[] {20, 14, 7, 44, 38, 31}, picture.toTensor(recipe).floats());
        PictureRecipe wider = unscaled().size(4, 1).resampling(PictureRecipe.Resampling.NEAREST);
        assertArrayEquals(
            new float[] {16, 16, 64, 64}, Arrays.copyOf(picture.toTensor(wider).floats(), 4));
        assertEquals(
            "float32[1, 3, 224, 224]", picture.toTensor(PictureRecipe.imagenet()).toString());
    }

    @Test
    void theInputSettlesTheTypeAndLayout() {
        Picture picture = Picture.of(new byte[] {1, 2, (byte) 200}, 1, 1, Channels.RGB);
        Tensor tensor =
            picture.toTensor(PictureRecipe.plain(), input(ElementType.UINT8, -1, 2, 2, 3));
        assertEquals("uint8[1, 2, 2, 3]", tensor.toString());
        assertEquals(200, tensor.ints()[11]);
    }

    @Test
    void rowsOfABufferMayHavePadding() {
        byte[] samples = {9, 1, 2, 9, 3, 4};
        for (ByteBuffer buffer : Arrays.asList(Fixtures.direct(6), ByteBuffer.allocate(6))) {
            buffer.put(samples).position(1);
            Picture picture = Picture.wrap(buffer, 2, 2, 3, Channels.GREY);
            assertArrayEquals(new float[] {1, 2, 3, 4},
                picture.toTensor(unscaled().channels(Channels.GREY)).floats());
        }
    }

    @Test
    void tooFewPixelsAreRefused() {
        assertThrown(
            IllegalArgumentException.class, "too few", () -> Picture.ofArgb(new int[5], 2, 3));
        assertThrown(IllegalArgumentException.class, "too few",
            () -> Picture.ofArgb(new int[5], Integer.MAX_VALUE, Integer.MAX_VALUE));
        assertThrown(IllegalArgumentException.class, "cannot be -4 apart",
            () -> Picture.wrap(Fixtures.direct(8), 2, 2, -4, Channels.GREY));
    }
}
