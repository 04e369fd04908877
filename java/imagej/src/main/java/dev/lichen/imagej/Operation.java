package dev.lichen.imagej;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What a command computes, whether for an open image or for a file. */
abstract class Operation {
    enum Kind {
        /** The result replaces the image's pixels, unless a new image is asked for. */
        IN_PLACE,
        NEW_IMAGE,
        /** A new image, or samples for training. */
        TEXTURES
    }

    final String title;
    final Kind kind;

    Operation(String title, Kind kind) {
        this.title = title;
        this.kind = kind;
    }

    abstract void declare(Form form);

    abstract Job open(Values values);

    /** Of the bands that one band gives; none if they have only numbers. */
    List<String> bandNames(Values values) {
        return Collections.emptyList();
    }

    /** Of all the bands of a result. */
    final List<String> bandNames(Values values, int inputBands, int outputBands) {
        List<String> ofOne = bandNames(values);
        boolean areNamed = ofOne.size() * inputBands == outputBands;
        List<String> names = new ArrayList<>();
        for (int band = 0; band < outputBands; band++) {
            if (areNamed) {
                String channel = inputBands > 1 ? "c" + (band / ofOne.size() + 1) + " " : "";
                names.add(channel + ofOne.get(band % ofOne.size()));
            } else {
                names.add("band " + (band + 1));
            }
        }
        return names;
    }
}
