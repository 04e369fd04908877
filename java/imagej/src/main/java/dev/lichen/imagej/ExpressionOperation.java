package dev.lichen.imagej;

import dev.lichen.Filter;
import dev.lichen.Filters;

/** Pixel Expression. */
final class ExpressionOperation extends Operation {
    private static final String EXAMPLE =
        "# a is the pixel, and a[1, 0] its neighbour to the right.\n"
        + "blurred = window_mean(a, 3)\n"
        + "a + 2 * (a - blurred)";

    ExpressionOperation() {
        super("lichen Pixel Expression", Kind.IN_PLACE);
    }

    @Override
    void declare(Form form) {
        form.add(Field.Kind.LINES, "source", "Expression:", EXAMPLE);
        form.addText("names", "Names of the channels", "a");
        form.addText("parameters", "Parameters (name=value)", "");
    }

    @Override
    Job open(Values values) {
        Filter filter =
            Filters.expression(values.text("source")).with("names", values.text("names"));
        return Job.of(values, Tables.withParameters(filter, values.text("parameters")));
    }
}
