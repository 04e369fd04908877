package dev.lichen.imagej;

import dev.lichen.ImageSink;
import dev.lichen.ImageSpec;
import dev.lichen.Pixels;
import dev.lichen.Region;
import ij.ImagePlus;
import ij.gui.PointRoi;
import ij.gui.Roi;
import ij.plugin.frame.RoiManager;
import java.awt.Point;
import java.awt.Rectangle;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;

/** Writes the features of the pixels under labelled selections as CSV, a tile at a time. */
final class SampleExport {
    private static final CSVFormat FORMAT =
        CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.NON_NUMERIC).build();

    /** A selection's pixels within the image. */
    private static final class Patch {
        final String label;
        final Rectangle bounds;
        final BitSet pixels = new BitSet();

        Patch(String label, Roi roi, ImagePlus image) {
            this.label = label;
            Rectangle around = roi.getBounds();
            // A line's or a point's pixels may lie just past its bounds.
            int margin = (int) roi.getStrokeWidth() + 1;
            around.grow(margin, margin);
            bounds = around.intersection(new Rectangle(image.getWidth(), image.getHeight()));
            for (Point point : roi) {
                if (bounds.contains(point)) {
                    pixels.set(indexOf(point.x, point.y));
                }
            }
        }

        int indexOf(int x, int y) {
            return (y - bounds.y) * bounds.width + x - bounds.x;
        }
    }

    private final CSVPrinter table;
    private long rows;

    private SampleExport(CSVPrinter table) {
        this.table = table;
    }

    static void run(ImagePlus image, Job job, Operation operation, Values values)
        throws IOException {
        Map<Point, List<Patch>> patches = patchesByPlace(image);
        ImageSpec input = PlaneSource.ofSlices(image, 1, 1, 1, false).spec();
        List<String> header = new ArrayList<>(Arrays.asList("label", "x", "y", "slice", "frame"));
        header.addAll(operation.bandNames(values, input.bands(), job.plan(input).bands()));
        try (PartialFile file = new PartialFile(values.path(ImageCommand.SAMPLES))) {
            try (CSVPrinter table = new CSVPrinter(Files.newBufferedWriter(file.path()), FORMAT)) {
                table.printRecord(header);
                new SampleExport(table).writeAll(image, job, patches);
            }
            file.finish();
        }
    }

    /** A place's x is a slice, and its y a frame. */
    private static Map<Point, List<Patch>> patchesByPlace(ImagePlus image) {
        Map<Point, List<Patch>> patches = new LinkedHashMap<>();
        for (Roi selection : selections(image)) {
            String label = labelOf(selection);
            for (Roi roi : partsOf(selection)) {
                patches.computeIfAbsent(placeOf(roi, image), place -> new ArrayList<>())
                    .add(new Patch(label, roi, image));
            }
        }
        return patches;
    }

    /** Each point of a multi-point selection may lie on a plane of its own. */
    private static List<Roi> partsOf(Roi roi) {
        if (!(roi instanceof PointRoi) || ((PointRoi) roi).getPointPosition(0) == 0) {
            return Collections.singletonList(roi);
        }
        List<Roi> parts = new ArrayList<>();
        for (Point point : roi.getContainedPoints()) {
            Roi part = new Roi(point.x, point.y, 1, 1);
            part.setPosition(((PointRoi) roi).getPointPosition(parts.size()));
            parts.add(part);
        }
        return parts;
    }

    /** Without a display there is no ROI Manager, so the overlay serves too. */
    private static Roi[] selections(ImagePlus image) {
        RoiManager manager = RoiManager.getInstance2();
        if (manager != null && manager.getCount() > 0) {
            return Arrays.stream(manager.getRoisAsArray())
                .map(roi -> positioned(roi, manager))
                .toArray(Roi[] ::new);
        }
        if (image.getOverlay() != null && image.getOverlay().size() > 0) {
            return image.getOverlay().toArray();
        }
        throw new IllegalArgumentException("there are no selections to sample; add some to the ROI "
            + "Manager, and rename each after its class");
    }

    /** The manager may keep a selection's plane only in the name that it has given it. */
    private static Roi positioned(Roi roi, RoiManager manager) {
        int plane = manager.getSliceNumber(roi.getName());
        if (plane < 1 || roi.getPosition() > 0 || roi.hasHyperStackPosition()) {
            return roi;
        }
        Roi copy = (Roi) roi.clone();
        copy.setPosition(plane);
        return copy;
    }

    private static Point placeOf(Roi roi, ImagePlus image) {
        Point place = new Point(image.getZ(), image.getT());
        if (roi.hasHyperStackPosition()) {
            place.x = roi.getZPosition() > 0 ? roi.getZPosition() : place.x;
            place.y = roi.getTPosition() > 0 ? roi.getTPosition() : place.y;
        } else if (roi.getPosition() > 0) {
            int plane = (roi.getPosition() - 1) / image.getNChannels();
            place.move(plane % image.getNSlices() + 1, plane / image.getNSlices() + 1);
        }
        if (place.x > image.getNSlices() || place.y > image.getNFrames()) {
            throw new IllegalArgumentException(
                "a selection is on a slice or frame that the image lacks");
        }
        return place;
    }

    private static String labelOf(Roi roi) {
        String label = roi.getName();
        if (roi.getGroup() > 0) {
            label = Objects.toString(Roi.getGroupName(roi.getGroup()), "" + roi.getGroup());
        }
        if (label == null) {
            throw new IllegalArgumentException("a selection has neither a name nor a group");
        }
        // A spreadsheet would run these as formulas, even in quotes.
        return label.matches("(?s)\\s*[=+@-].*") ? "'" + label : label;
    }

    private void writeAll(ImagePlus image, Job job, Map<Point, List<Patch>> patches)
        throws IOException {
        int part = 0;
        for (Point place : patches.keySet()) {
            ImageSink sink = (region, tile) -> {
                for (Patch patch : patches.get(place)) {
                    write(patch, place, region, tile);
                }
            };
            job.run(PlaneSource.ofSlices(image, place.x, 1, place.y, false), sink, part++,
                patches.size());
        }
        if (rows == 0) {
            throw new IllegalArgumentException("the selections are all outside the image");
        }
    }

    private void write(Patch patch, Point place, Region region, Pixels tile) throws IOException {
        Rectangle part = patch.bounds.intersection(
            new Rectangle(region.x(), region.y(), region.width(), region.height()));
        for (int y = part.y; y < part.y + part.height; y++) {
            for (int x = part.x; x < part.x + part.width; x++) {
                if (!patch.pixels.get(patch.indexOf(x, y))) {
                    continue;
                }
                List<Object> row =
                    new ArrayList<>(Arrays.asList(patch.label, x, y, place.x, place.y));
                for (int band = 0; band < tile.spec().bands(); band++) {
                    row.add(tile.get(x - region.x(), y - region.y(), 0, band));
                }
                table.printRecord(row);
                rows++;
            }
        }
    }
}
