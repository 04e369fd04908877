package dev.lichen.imagej;

import dev.lichen.ImageSource;
import dev.lichen.ImageSpec;
import dev.lichen.Pixels;
import dev.lichen.Tiling;
import ij.CompositeImage;
import ij.IJ;
import ij.ImagePlus;
import ij.ImageStack;
import ij.WindowManager;
import ij.gui.Roi;
import ij.measure.Calibration;
import java.awt.Rectangle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A job's result as a hyperstack with a channel for each band, cropped to the selection. */
final class NewImage {
    private final ImagePlus image;
    private final Job job;
    private final boolean asFloats;
    private final int firstSlice;
    private final int depth;
    private final int firstFrame;
    private final int frames;
    private final ImageSpec input;
    private final ImageSpec result;
    private final Tiling tiling;
    private final Rectangle kept;

    NewImage(ImagePlus image, Job job, boolean isWholeStack, boolean asFloats) {
        this.image = image;
        this.job = job;
        this.asFloats = asFloats;
        boolean takesAllSlices = isWholeStack || job.takesVolumes();
        firstSlice = takesAllSlices ? 1 : image.getZ();
        depth = takesAllSlices ? image.getNSlices() : 1;
        firstFrame = isWholeStack ? 1 : image.getT();
        frames = isWholeStack ? image.getNFrames() : 1;
        input = source(0).spec();
        result = job.plan(input);
        tiling = job.tiling();
        kept = scaled(Selection.boundsOf(image));
    }

    /** Such as "640x480, 8 channels, 32-bit: 9.4 MB". */
    String describe() {
        return kept.width + "x" + kept.height + count(result.bands(), "channels")
            + count(result.depth(), "slices") + count(frames, "frames") + ", " + bitDepth()
            + "-bit: " + Messages.size(bytes());
    }

    void requireRoom() {
        if (bytes() > freeBytes()) {
            System.gc();
        }
        if (bytes() > freeBytes() || (long) kept.width * kept.height > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("the result would be " + describe()
                + ", and ImageJ has " + Messages.size(freeBytes())
                + " free; select less, or use lichen Process Large File");
        }
    }

    ImagePlus run(Operation operation, Values values) throws IOException {
        requireRoom();
        List<String> names = operation.bandNames(values, input.bands(), result.bands());
        ImageStack stack = new ImageStack(kept.width, kept.height);
        for (int frame = 0; frame < frames; frame++) {
            List<List<Band>> slices = new ArrayList<>();
            for (int z = 0; z < result.depth(); z++) {
                slices.add(addSlice(stack, names));
            }
            job.run(source(frame), new PlaneSink(kept, kept, slices), frame, frames);
        }
        String title = image.getShortTitle() + " " + operation.title.replaceFirst("^lichen ", "");
        return dress(new ImagePlus(WindowManager.makeUniqueName(title), stack));
    }

    private ImageSource source(int frame) {
        return PlaneSource.ofSlices(image, firstSlice, depth, firstFrame + frame, asFloats);
    }

    private List<Band> addSlice(ImageStack stack, List<String> names) {
        List<Band> bands = new ArrayList<>();
        for (String name : names) {
            Object plane =
                Pixels.allocate(ImageSpec.of(result.type(), kept.width, kept.height)).slice(0);
            stack.addSlice(names.size() > 1 ? name : null, plane);
            bands.add(Band.of(plane));
        }
        return bands;
    }

    private ImagePlus dress(ImagePlus made) {
        made.setDimensions(result.bands(), result.depth(), frames);
        made.setOpenAsHyperStack(made.getNDimensions() > 3 || result.bands() > 1);
        if (result.bands() > 1) {
            CompositeImage channels = new CompositeImage(made, IJ.GRAYSCALE);
            channels.resetDisplayRanges();
            made = channels;
        } else {
            made.resetDisplayRange();
        }
        made.setCalibration(calibration());
        Roi area = Selection.areaOf(image);
        if (area != null && area.getMask() != null && kept.equals(Selection.boundsOf(image))) {
            Roi outline = (Roi) area.clone();
            outline.setLocation(area.getBounds().x - kept.x, area.getBounds().y - kept.y);
            made.setRoi(outline);
        }
        made.changes = true;
        return made;
    }

    /** Every point keeps its place. The values are no longer in the image's units. */
    private Calibration calibration() {
        Calibration calibration = image.getCalibration().copy();
        calibration.disableDensityCalibration();
        calibration.pixelWidth *= tiling.pixelWidth();
        calibration.pixelHeight *= tiling.pixelHeight();
        calibration.pixelDepth *= tiling.pixelDepth();
        calibration.xOrigin = calibration.xOrigin / tiling.pixelWidth() - kept.x;
        calibration.yOrigin = calibration.yOrigin / tiling.pixelHeight() - kept.y;
        calibration.zOrigin = calibration.zOrigin / tiling.pixelDepth() - (firstSlice - 1);
        return calibration;
    }

    private Rectangle scaled(Rectangle bounds) {
        int left = (int) (bounds.x / tiling.pixelWidth());
        int top = (int) (bounds.y / tiling.pixelHeight());
        int right = (int) Math.ceil(bounds.getMaxX() / tiling.pixelWidth());
        int bottom = (int) Math.ceil(bounds.getMaxY() / tiling.pixelHeight());
        return new Rectangle(left, top, right - left, bottom - top)
            .intersection(new Rectangle(result.width(), result.height()));
    }

    private int bitDepth() {
        return 8 * result.type().bytes();
    }

    private double bytes() {
        return (double) kept.width * kept.height * result.bands() * result.depth() * frames
            * result.type().bytes();
    }

    private static long freeBytes() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }

    private static String count(int number, String things) {
        return number > 1 ? ", " + number + " " + things : "";
    }
}
