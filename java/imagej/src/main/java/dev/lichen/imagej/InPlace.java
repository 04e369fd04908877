package dev.lichen.imagej;

import dev.lichen.ImageSink;
import dev.lichen.ImageSource;
import dev.lichen.ImageSpec;
import dev.lichen.Pixels;
import ij.IJ;
import ij.ImagePlus;
import ij.Undo;
import ij.process.ImageProcessor;
import java.awt.Rectangle;
import java.io.IOException;
import java.util.Collections;
import java.util.stream.IntStream;

/** Replaces the selected pixels of an image's planes with a job's result, in the image's type. */
final class InPlace {
    private final ImagePlus image;
    private final Job job;
    private final ImageSpec result;

    InPlace(ImagePlus image, Job job) {
        this.image = image;
        this.job = job;
        ImageSpec input = PlaneSource.specOf(image, false);
        result = job.plan(input);
        if (result.bands() != input.bands() || result.width() != input.width()
            || result.height() != input.height()) {
            throw new IllegalArgumentException("the result is " + result
                + ", which cannot replace the image's pixels; ask for a new 32-bit image "
                + "(float)");
        }
    }

    /** The numbers of the planes that are on display. */
    static int[] shownPlanes(ImagePlus image) {
        if (image.getDisplayMode() != IJ.COMPOSITE) {
            return new int[] {image.getCurrentSlice()};
        }
        return IntStream.rangeClosed(1, image.getNChannels())
            .map(channel -> image.getStackIndex(channel, image.getZ(), image.getT()))
            .toArray();
    }

    /** After a failure, each plane is either done or as it was. */
    void run(boolean isWholeStack) throws IOException {
        int[] planes = isWholeStack ? IntStream.rangeClosed(1, image.getStackSize()).toArray()
                                    : shownPlanes(image);
        if (planes.length > 1 && image.getStack().isVirtual()) {
            throw new IllegalArgumentException("a virtual stack cannot be changed; ask for a new "
                + "32-bit image (float), or use lichen Process Large File");
        }
        Undo.reset();
        try {
            if (planes.length == 1) {
                filter(image.getProcessor(), 0, 1);
                Undo.setup(Undo.FILTER, image);
            } else {
                filterEach(planes);
            }
        } finally {
            image.changes = true;
            image.updateAndDraw();
        }
    }

    /** Leaves the former pixels in the processor's snapshot, which is also what Undo restores. */
    void filter(ImageProcessor plane, int part, int parts) throws IOException {
        Rectangle bounds = Selection.boundsOf(image);
        plane.snapshot();
        try {
            ImageSource source = PlaneSource.ofPlane(image, plane.getSnapshotPixels());
            job.run(source, sinkFor(plane.getPixels(), bounds), part, parts);
        } catch (IOException | RuntimeException | Error failure) {
            plane.reset();
            throw failure;
        }
        plane.setRoi(Selection.areaOf(image));
        plane.reset(plane.getMask());
    }

    private void filterEach(int[] planes) throws IOException {
        Object snapshot = null;
        for (int i = 0; i < planes.length; i++) {
            ImageProcessor plane = image.getStack().getProcessor(planes[i]);
            plane.setSnapshotPixels(snapshot);
            filter(plane, i, planes.length);
            snapshot = plane.getSnapshotPixels();
        }
        image.getProcessor().setSnapshotPixels(null);
    }

    private ImageSink sinkFor(Object pixels, Rectangle bounds) {
        Rectangle all = new Rectangle(image.getWidth(), image.getHeight());
        if (bounds.equals(all) && result.bands() == 1
            && 8 * result.type().bytes() == image.getBitDepth() && !Band.isSigned(image)) {
            return Pixels.of(result, pixels);
        }
        return new PlaneSink(bounds, all, Collections.singletonList(Band.allOf(pixels, image)));
    }
}
