package dev.lichen.imagej;

import java.util.LinkedHashMap;
import java.util.Map;

/** The menu's operations, by the names that the library and Process Large File know them by. */
final class Operations {
    private static final Map<String, Operation> ALL = new LinkedHashMap<>();

    static {
        add(new LibraryFilter("sobel", "Sobel", Operation.Kind.IN_PLACE));
        add(new LibraryFilter("gaussian", "Gaussian Blur", Operation.Kind.IN_PLACE));
        ALL.put("convolve", new Convolution());
        add(new LibraryFilter("mean", "Mean", Operation.Kind.IN_PLACE));
        add(new LibraryFilter("variance", "Variance", Operation.Kind.IN_PLACE));
        add(new LibraryFilter("median", "Median", Operation.Kind.IN_PLACE));
        add(new LibraryFilter("minimum", "Minimum", Operation.Kind.IN_PLACE));
        add(new LibraryFilter("maximum", "Maximum", Operation.Kind.IN_PLACE));
        add(new LibraryFilter("normalize", "Normalize", Operation.Kind.NEW_IMAGE));
        add(new LibraryFilter("argmax", "Argmax", Operation.Kind.NEW_IMAGE));
        add(new Textures("haralick", "Haralick Textures"));
        add(new Textures("gabor", "Gabor Textures"));
        add(new Textures("lbp", "Local Binary Patterns"));
        add(new Deconvolution());
        ALL.put("model", new ModelOperation());
        ALL.put("expression", new ExpressionOperation());
        ALL.put("opencl", new KernelOperation());
    }

    private Operations() {}

    static String[] names() {
        return ALL.keySet().toArray(new String[0]);
    }

    static Operation named(String name) {
        if (!ALL.containsKey(name)) {
            throw new IllegalArgumentException(
                "there is no filter \"" + name + "\", but only " + String.join(", ", ALL.keySet()));
        }
        return ALL.get(name);
    }

    private static void add(LibraryFilter filter) {
        ALL.put(filter.name, filter);
    }
}
