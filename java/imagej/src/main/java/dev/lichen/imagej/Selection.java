package dev.lichen.imagej;

import ij.ImagePlus;
import ij.gui.Roi;
import java.awt.Rectangle;

/** The part of an image that a command changes or returns. Lines and points select all of it. */
final class Selection {
    private Selection() {}

    /** Null if there is none. */
    static Roi areaOf(ImagePlus image) {
        Roi roi = image.getRoi();
        return roi != null && roi.isArea() ? roi : null;
    }

    static Rectangle boundsOf(ImagePlus image) {
        Rectangle all = new Rectangle(image.getWidth(), image.getHeight());
        Roi area = areaOf(image);
        Rectangle bounds = area == null ? all : all.intersection(area.getBounds());
        if (bounds.isEmpty()) {
            throw new IllegalArgumentException("the selection is outside the image");
        }
        return bounds;
    }
}
