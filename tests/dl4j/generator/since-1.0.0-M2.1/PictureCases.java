import java.awt.image.BufferedImage;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import javax.imageio.ImageIO;
import org.datavec.image.loader.NativeImageLoader;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.preprocessor.ImagePreProcessingScaler;

/**
 * Pictures, and the tensors that NativeImageLoader and ImagePreProcessingScaler make of them. Each
 * tensor is named after its channels, height and width.
 */
final class PictureCases {
    private static final int HEIGHT = 18;
    private static final int WIDTH = 26;

    /** Unchanged, halved, shrunk, enlarged, one side each way, and down to a pixel. */
    private static final int[][] SIZES = {
        {HEIGHT, WIDTH}, {HEIGHT / 2, WIDTH / 2}, {7, 5}, {29, 37}, {23, 11}, {1, 1}};
    private static final int[][] FEW_SIZES = {{7, 5}, {23, 11}};

    public static Fixture pictureColour() {
        return loaded(BufferedImage.TYPE_3BYTE_BGR, SIZES, 1, 3);
    }

    public static Fixture pictureGrey() {
        return loaded(BufferedImage.TYPE_BYTE_GRAY, FEW_SIZES, 1, 3, 4);
    }

    public static Fixture pictureAlpha() {
        return loaded(BufferedImage.TYPE_4BYTE_ABGR, FEW_SIZES, 1, 3, 4);
    }

    public static Fixture picturePalette() {
        return loaded(BufferedImage.TYPE_BYTE_INDEXED, FEW_SIZES, 1, 3);
    }

    public static Fixture pictureDeep() {
        return loaded(BufferedImage.TYPE_USHORT_GRAY, SIZES, 1);
    }

    private static Fixture loaded(int type, int[][] sizes, int... channelCounts) {
        return (folder, name) -> {
            BufferedImage picture = noise(type);
            File file = folder.resolve(name + ".png").toFile();
            ImageIO.write(picture, "png", file);
            var scaler =
                new ImagePreProcessingScaler(0, 1, picture.getSampleModel().getSampleSize(0));
            Map<String, INDArray> tensors = new LinkedHashMap<>();
            for (int channels : channelCounts) {
                for (int[] size : sizes) {
                    INDArray tensor =
                        new NativeImageLoader(size[0], size[1], channels).asMatrix(file);
                    scaler.transform(tensor);
                    tensors.put(channels + "x" + size[0] + "x" + size[1], tensor);
                }
            }
            Archives.writeNpz(folder.resolve(name + ".npz"), tensors);
        };
    }

    /** Noise shows any difference in the weights or the rounding. */
    private static BufferedImage noise(int type) {
        var picture = new BufferedImage(WIDTH, HEIGHT, type);
        int levels = 1 << picture.getSampleModel().getSampleSize(0);
        int count = WIDTH * HEIGHT * picture.getRaster().getNumBands();
        picture.getRaster().setPixels(
            0, 0, WIDTH, HEIGHT, new Random(1).ints(count, 0, levels).toArray());
        return picture;
    }
}
