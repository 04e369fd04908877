package dev.lichen.spark;

import dev.lichen.Picture;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.apache.spark.ml.image.ImageSchema;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Reads a picture from a file's bytes, or from a row of Spark's image schema. */
final class Pictures {
    private static final long MOST_PIXELS = 1 << 26;

    private Pictures() {}

    static boolean areHeldBy(DataType type) {
        if (type instanceof StructType) {
            return type.catalogString().equals(ImageSchema.columnSchema().catalogString());
        }
        return type.equals(DataTypes.BinaryType);
    }

    static Picture read(Object value) throws InvalidRowException {
        return value instanceof Row ? fromImageRow((Row) value) : decode((byte[]) value);
    }

    private static Picture fromImageRow(Row image) throws InvalidRowException {
        for (String field : Arrays.asList("width", "height", "nChannels", "data")) {
            if (image.getAs(field) == null) {
                throw new InvalidRowException("its " + field + " is null");
            }
        }
        int width = ImageSchema.getWidth(image);
        int height = ImageSchema.getHeight(image);
        int channels = ImageSchema.getNChannels(image);
        byte[] samples = ImageSchema.getData(image);
        if (width < 1 || height < 1) {
            throw new InvalidRowException("Spark could not decode " + ImageSchema.getOrigin(image));
        }
        if ((channels != 1 && channels != 3 && channels != 4)
            || samples.length != (long) width * height * channels) {
            throw new InvalidRowException("its " + samples.length + " bytes are no picture of "
                + width + " by " + height + " with " + channels + " channels");
        }
        Picture.Channels colour = channels == 3 ? Picture.Channels.BGR : Picture.Channels.BGRA;
        return Picture.of(samples, width, height, channels == 1 ? Picture.Channels.GREY : colour);
    }

    private static Picture decode(byte[] file) throws InvalidRowException {
        try (ImageInputStream stream =
                 new MemoryCacheImageInputStream(new ByteArrayInputStream(file))) {
            Iterator<ImageReader> readers = ImageIO.getImageReaders(stream);
            if (!readers.hasNext()) {
                throw new InvalidRowException("its bytes are no picture that ImageIO reads");
            }
            ImageReader reader = readers.next();
            try {
                reader.setInput(stream, true, true);
                return fromImage(readWhole(reader), Orientation.of(file));
            } finally {
                reader.dispose();
            }
        } catch (IOException | RuntimeException failure) {
            // ImageIO's decoders throw all kinds of exception at a damaged file.
            throw new InvalidRowException("its picture cannot be decoded: " + failure);
        }
    }

    private static BufferedImage readWhole(ImageReader reader)
        throws IOException, InvalidRowException {
        if ((long) reader.getWidth(0) * reader.getHeight(0) > MOST_PIXELS) {
            throw new InvalidRowException("its picture has more than " + MOST_PIXELS + " pixels");
        }
        // The JPEG decoder fills what is missing with grey, and only warns.
        StringBuilder warnings = new StringBuilder();
        reader.addIIOReadWarningListener((source, warning) -> warnings.append(warning));
        BufferedImage image = reader.read(0);
        if (warnings.toString().toLowerCase(Locale.ROOT).contains("premature end")) {
            throw new InvalidRowException("its picture is cut short");
        }
        return image;
    }

    private static Picture fromImage(BufferedImage image, Orientation orientation) {
        int columns = image.getWidth();
        int rows = image.getHeight();
        int width = orientation.transposes ? rows : columns;
        int height = orientation.transposes ? columns : rows;
        int bits = image.getColorModel().getComponentSize(0);
        boolean isGrey = image.getColorModel().getColorSpace().getType() == ColorSpace.TYPE_GRAY;
        if (!isGrey || bits > Short.SIZE) {
            int[] colours = image.getRGB(0, 0, columns, rows, null, 0, columns);
            return Picture.ofArgb(orientation.turnUpright(colours, columns, rows), width, height);
        }
        // getRGB would take grey samples for linear light, and brighten them.
        int[] stored = image.getRaster().getSamples(0, 0, columns, rows, 0, (int[]) null);
        int[] levels = orientation.turnUpright(stored, columns, rows);
        if (bits == Byte.SIZE) {
            byte[] samples = new byte[levels.length];
            for (int i = 0; i < levels.length; i++) {
                samples[i] = (byte) levels[i];
            }
            return Picture.of(samples, width, height, Picture.Channels.GREY);
        }
        short[] samples = new short[levels.length];
        for (int i = 0; i < levels.length; i++) {
            samples[i] = (short) (levels[i] * 0xFFFFL / ((1 << bits) - 1));
        }
        return Picture.of(samples, width, height, Picture.Channels.GREY);
    }
}
