package dev.lichen.imagej;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A filter that gives features, whose bands have names. */
final class Textures extends LibraryFilter {
    Textures(String name, String title) {
        super(name, title, Kind.TEXTURES);
    }

    @Override
    List<String> bandNames(Values values) {
        if (name.equals("haralick")) {
            return haralickNames(values);
        }
        if (name.equals("gabor")) {
            return gaborNames(values);
        }
        return Collections.singletonList(name);
    }

    private static List<String> haralickNames(Values values) {
        List<String> features = items(values, "features");
        List<String> offsets = items(values, "offset");
        if (offsets.size() <= 2 || values.text("combine").equals("mean")) {
            return features;
        }
        List<String> names = new ArrayList<>();
        for (int i = 0; i + 1 < offsets.size(); i += 2) {
            for (String feature : features) {
                names.add(feature + " dx=" + offsets.get(i) + " dy=" + offsets.get(i + 1));
            }
        }
        return names;
    }

    private static List<String> gaborNames(Values values) {
        List<String> names = new ArrayList<>();
        for (String frequency : items(values, "frequencies")) {
            for (String angle : items(values, "angles")) {
                names.add("frequency=" + frequency + " angle=" + angle);
            }
        }
        return names;
    }

    private static List<String> items(Values values, String key) {
        return Arrays.asList(values.text(key).trim().split("[\\s,]+"));
    }
}
