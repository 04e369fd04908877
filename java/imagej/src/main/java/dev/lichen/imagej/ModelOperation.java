package dev.lichen.imagej;

import dev.lichen.Filter;
import dev.lichen.Filters;
import dev.lichen.Model;
import dev.lichen.Options;
import java.util.ArrayList;
import java.util.List;

/** Apply Model. */
final class ModelOperation extends Operation {
    private static final int VOLUME_RANK = 5;

    ModelOperation() {
        super("lichen Apply Model", Kind.NEW_IMAGE);
    }

    @Override
    void declare(Form form) {
        form.add(Field.Kind.INPUT_FILE, "model", "Model", "");
        form.addChoice("normalize", "Normalize", "none", "percentile", "range", "standard");
        form.addText("percentiles", "Percentiles", "1,99.8");
        form.addNumber("divide", "Then divide by", 1);
        form.addChoice("layout", "Layout", "auto", "nchw", "nhwc");
        form.addText("output_name", "Output (blank for the first)", "");
        form.addCheckbox("labels", "Labels, in place of scores");
    }

    @Override
    Job open(Values values) {
        List<Filter> filters = preparation(values);
        // Training may overwrite the file, which would crash ImageJ if it were mapped.
        Options options = Devices.options(values, false).mapFiles(false);
        try (Model model = Model.open(values.path("model"), options)) {
            filters.add(stage(model, values));
            Job job = Job.of(values, filters.toArray(new Filter[0]));
            return takesVolumes(model) ? job.ofVolumes() : job;
        }
    }

    private static List<Filter> preparation(Values values) {
        List<Filter> filters = new ArrayList<>();
        if (!values.text("normalize").equals("none")) {
            filters.add(Filters.normalize()
                    .with("method", values.text("normalize"))
                    .with("percentiles", values.text("percentiles")));
        }
        double divisor = values.number("divide");
        if (divisor == 0) {
            throw new IllegalArgumentException("divide cannot be 0");
        }
        if (divisor != 1) {
            filters.add(Filters.expression("a / divisor").withParameter("divisor", divisor));
        }
        return filters;
    }

    private static Filter stage(Model model, Values values) {
        Filter stage =
            Filters.model(model).with("labels", values.isChecked("labels") ? "yes" : "no");
        if (!values.text("layout").equals("auto")) {
            stage = stage.with("layout", values.text("layout"));
        }
        return values.has("output_name") ? stage.with("output", values.text("output_name")) : stage;
    }

    private static boolean takesVolumes(Model model) {
        return model.inputs().stream().anyMatch(input -> input.rank() == VOLUME_RANK);
    }
}
