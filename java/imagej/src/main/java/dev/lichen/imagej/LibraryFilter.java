package dev.lichen.imagej;

import dev.lichen.Filter;
import dev.lichen.Filters;
import dev.lichen.SettingInfo;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A filter whose fields are its settings, as the library lists them. */
class LibraryFilter extends Operation {
    /** ImageJ's own ways of choosing a type and channels stand in for these. */
    private static final List<String> HIDDEN = Arrays.asList("type", "bands");

    final String name;

    LibraryFilter(String name, String title, Kind kind) {
        super("lichen " + title, kind);
        this.name = name;
    }

    @Override
    void declare(Form form) {
        for (SettingInfo setting : settings()) {
            form.add(new Field(kindOf(setting), keyOf(setting), labelOf(setting),
                defaultOf(setting), setting.choices()));
        }
    }

    @Override
    Job open(Values values) {
        return Job.of(values, filter(values));
    }

    final Filter filter(Values values) {
        Filter filter = Filters.named(name);
        for (SettingInfo setting : settings()) {
            // A blank is the library's to choose only where it is the default.
            if (values.has(keyOf(setting)) || !defaultOf(setting).isEmpty()) {
                filter = filter.with(setting.name(), values.text(keyOf(setting)).trim());
            }
        }
        return filter;
    }

    private List<SettingInfo> settings() {
        return Filters.list()
            .stream()
            .filter(filter -> filter.name().equals(name))
            .flatMap(filter -> filter.settings().stream())
            .filter(setting -> setting.kind() != SettingInfo.Kind.TENSOR)
            .filter(setting -> !HIDDEN.contains(setting.name()))
            .collect(Collectors.toList());
    }

    private static Field.Kind kindOf(SettingInfo setting) {
        if (setting.kind() == SettingInfo.Kind.CHOICE) {
            return Field.Kind.CHOICE;
        }
        return setting.kind() == SettingInfo.Kind.CHOICES ? Field.Kind.CHOICES : Field.Kind.TEXT;
    }

    private static String keyOf(SettingInfo setting) {
        return setting.name().replace('-', '_');
    }

    private static String labelOf(SettingInfo setting) {
        switch (setting.name()) {
            case "sigma":
                return "Sigma (pixels)";
            case "radius":
                return "Radius (pixels)";
            case "offset":
                return "Offsets (x,y,x,y...)";
            case "range":
                return "Range (low,high; or blank)";
            case "outside":
                return "Outside the range";
            case "combine":
                return "Combine offsets";
            case "frequencies":
                return "Frequencies (cycles a pixel)";
            case "angles":
                return "Angles (degrees)";
            case "bandwidth":
                return "Bandwidth (octaves)";
            default:
                String words = setting.name().replace('-', ' ');
                return Character.toUpperCase(words.charAt(0)) + words.substring(1);
        }
    }

    private static String defaultOf(SettingInfo setting) {
        // These two are ImageJ's defaults.
        switch (setting.name()) {
            case "sigma":
                return "2";
            case "window":
                return "disc";
            default:
                return setting.defaultValue().orElse("");
        }
    }
}
