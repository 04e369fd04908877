package dev.lichen.imagej;

import dev.lichen.ElementType;
import dev.lichen.ImageSource;
import dev.lichen.ImageSpec;
import dev.lichen.Pixels;
import dev.lichen.Region;
import ij.ImagePlus;
import ij.ImageStack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * ImageJ's planes as a chain's input, with channels as bands. It loads only those that it needs.
 */
final class PlaneSource implements ImageSource {
    private final ImagePlus image;
    private final ImageSpec spec;
    /** The bands of a slice. */
    private final IntFunction<List<Band>> load;
    private final Map<Integer, List<Band>> loaded = new HashMap<>();

    private PlaneSource(ImagePlus image, ImageSpec spec, IntFunction<List<Band>> load) {
        this.image = image;
        this.spec = spec;
        this.load = load;
    }

    /** One array, laid out as the image's planes are. */
    static ImageSource ofPlane(ImagePlus image, Object plane) {
        ImageSpec spec = specOf(image, false);
        if (spec.bands() == 1 && !Band.isSigned(image)) {
            return Pixels.of(spec, plane);
        }
        return new PlaneSource(image, spec, z -> Band.allOf(plane, image));
    }

    /** All channels of some slices of a frame. Both count from 1. */
    static ImageSource ofSlices(
        ImagePlus image, int firstSlice, int depth, int frame, boolean asFloats) {
        ImageSpec plane = specOf(image, asFloats);
        ImageSpec spec = plane.withDepth(depth).withBands(plane.bands() * image.getNChannels());
        ImageStack stack = image.getStack();
        return new PlaneSource(image, spec, z -> {
            List<Band> bands = new ArrayList<>();
            for (int channel = 1; channel <= image.getNChannels(); channel++) {
                int number = image.getStackIndex(channel, firstSlice + z, frame);
                bands.addAll(Band.allOf(stack.getPixels(number), image));
            }
            return bands;
        });
    }

    /** Of one plane. */
    static ImageSpec specOf(ImagePlus image, boolean asFloats) {
        ElementType type = ElementType.UINT8;
        if (asFloats || image.getBitDepth() == 32 || Band.isSigned(image)) {
            type = ElementType.FLOAT32;
        } else if (image.getBitDepth() == 16) {
            type = ElementType.UINT16;
        }
        return ImageSpec.of(type, image.getWidth(), image.getHeight())
            .withBands(image.getBitDepth() == 24 ? 3 : 1);
    }

    @Override
    public ImageSpec spec() {
        return spec;
    }

    @Override
    public void read(Region region, Pixels tile) {
        loaded.keySet().removeIf(z -> z < region.z() || z >= region.z() + region.depth());
        for (int z = 0; z < region.depth(); z++) {
            List<Band> bands = loaded.computeIfAbsent(region.z() + z, load::apply);
            for (int band = 0; band < bands.size(); band++) {
                Band target = Band.of(tile, z, band);
                for (int row = 0; row < region.height(); row++) {
                    int pixel = (region.y() + row) * image.getWidth() + region.x();
                    bands.get(band).copy(pixel, target, row * region.width(), region.width());
                }
            }
        }
    }
}
