import ij.plugin.filter.GaussianBlur;
import ij.plugin.filter.RankFilters;
import ij.process.ByteProcessor;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import ij.process.ShortProcessor;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Runs ImageJ's own filters for imagej.py, which describes the messages. */
public final class ImageJFilters {
    private ImageJFilters() {}

    private static ImageProcessor create(int bits, int width, int height) {
        if (bits == 8) {
            return new ByteProcessor(width, height);
        }
        return bits == 16 ? new ShortProcessor(width, height) : new FloatProcessor(width, height);
    }

    private static ImageProcessor readImage(DataInputStream input) throws IOException {
        ImageProcessor image = create(input.readInt(), input.readInt(), input.readInt());
        for (int i = 0; i < image.getPixelCount(); i++) {
            image.setf(i, input.readFloat());
        }
        return image;
    }

    private static void writeImage(DataOutputStream output, ImageProcessor image)
        throws IOException {
        output.writeInt(image.getPixelCount());
        for (int i = 0; i < image.getPixelCount(); i++) {
            output.writeFloat(image.getf(i));
        }
        output.flush();
    }

    /** One side of the Gaussian's weights, from the centre on. */
    private static ImageProcessor gaussianWeights(double sigma, double accuracy) {
        float[] side = new GaussianBlur().makeGaussianKernel(sigma, accuracy, Integer.MAX_VALUE)[0];
        return new FloatProcessor(side.length, 1, side);
    }

    private static ImageProcessor filter(String name, double x, double y, ImageProcessor image) {
        double accuracy = image.getBitDepth() == 8 ? 0.002 : 0.0002;
        switch (name) {
            case "sobel":
                image.findEdges();
                return image;
            case "gaussian":
                new GaussianBlur().blurGaussian(image, x, y, accuracy);
                return image;
            case "gaussian weights":
                return gaussianWeights(x, accuracy);
            case "mean":
                new RankFilters().rank(image, x, RankFilters.MEAN);
                return image;
            case "median":
                new RankFilters().rank(image, x, RankFilters.MEDIAN);
                return image;
            case "minimum":
                new RankFilters().rank(image, x, RankFilters.MIN);
                return image;
            case "maximum":
                new RankFilters().rank(image, x, RankFilters.MAX);
                return image;
            case "variance":
                new RankFilters().rank(image, x, RankFilters.VARIANCE);
                return image;
            default:
                throw new IllegalArgumentException("there is no filter called " + name);
        }
    }

    public static void main(String[] arguments) throws IOException {
        // ImageJ's pool of threads would outlive a failure, and leave the caller waiting.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        DataInputStream input = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream output = new DataOutputStream(new BufferedOutputStream(System.out));
        while (true) {
            String name = input.readUTF();
            double x = input.readDouble();
            double y = input.readDouble();
            writeImage(output, filter(name, x, y, readImage(input)));
        }
    }
}
