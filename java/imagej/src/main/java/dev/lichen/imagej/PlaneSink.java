package dev.lichen.imagej;

import dev.lichen.ImageSink;
import dev.lichen.Pixels;
import dev.lichen.Region;
import java.awt.Rectangle;
import java.util.List;

/** Stores part of a chain's result in ImageJ's planes. */
final class PlaneSink implements ImageSink {
    private final Rectangle kept;
    private final Rectangle planes;
    private final List<List<Band>> slices;

    /** Both rectangles are in the result: what is stored, and where the planes lie. */
    PlaneSink(Rectangle kept, Rectangle planes, List<List<Band>> slices) {
        this.kept = kept;
        this.planes = planes;
        this.slices = slices;
    }

    @Override
    public void write(Region region, Pixels tile) {
        Rectangle part = kept.intersection(
            new Rectangle(region.x(), region.y(), region.width(), region.height()));
        if (part.isEmpty()) {
            return;
        }
        for (int z = 0; z < region.depth(); z++) {
            List<Band> bands = slices.get(region.z() + z);
            for (int band = 0; band < bands.size(); band++) {
                Band source = Band.of(tile, z, band);
                for (int y = part.y; y < part.y + part.height; y++) {
                    int from = (y - region.y()) * region.width() + part.x - region.x();
                    int to = (y - planes.y) * planes.width + part.x - planes.x;
                    source.copy(from, bands.get(band), to, part.width);
                }
            }
        }
    }
}
