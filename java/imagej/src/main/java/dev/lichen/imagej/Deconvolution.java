package dev.lichen.imagej;

import dev.lichen.Tensor;
import ij.IJ;
import ij.ImagePlus;
import ij.WindowManager;
import java.nio.file.Files;

/** Richardson-Lucy, with a point spread function that is an open image or a file. */
final class Deconvolution extends LibraryFilter {
    Deconvolution() {
        super("richardson-lucy", "Deconvolve", Kind.NEW_IMAGE);
    }

    @Override
    void declare(Form form) {
        form.add(Field.Kind.OPEN_IMAGE, "psf", "Point spread function", "");
        super.declare(form);
    }

    @Override
    Job open(Values values) {
        ImagePlus psf = find(values);
        Job job = Job.of(values, filter(values).with("psf", tapsOf(psf)));
        return psf.getStackSize() > 1 ? job.ofVolumes() : job;
    }

    private static ImagePlus find(Values values) {
        ImagePlus psf = WindowManager.getImage(values.text("psf"));
        if (psf == null && values.has("psf") && Files.isRegularFile(values.path("psf"))) {
            psf = IJ.openImage(values.path("psf").toString());
        }
        if (psf == null) {
            throw new IllegalArgumentException(
                "psf needs the title of an open image or the path of one, and not \""
                + values.text("psf") + "\"");
        }
        if (psf.getBitDepth() == 24 || psf.getNChannels() > 1) {
            throw new IllegalArgumentException("the point spread function " + psf.getTitle()
                + " has several channels, and needs one");
        }
        return psf;
    }

    private static Tensor tapsOf(ImagePlus psf) {
        int area = psf.getWidth() * psf.getHeight();
        int depth = psf.getStackSize();
        if ((long) area * depth > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                "the point spread function " + psf.getTitle() + " has over 2^31 pixels");
        }
        float[] taps = new float[area * depth];
        for (int z = 0; z < depth; z++) {
            Band plane = Band.allOf(psf.getStack().getPixels(z + 1), psf).get(0);
            plane.copy(0, Band.of(taps), z * area, area);
        }
        return depth > 1 ? Tensor.of(taps, depth, psf.getHeight(), psf.getWidth())
                         : Tensor.of(taps, psf.getHeight(), psf.getWidth());
    }
}
