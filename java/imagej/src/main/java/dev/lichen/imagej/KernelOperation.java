package dev.lichen.imagej;

import dev.lichen.Filter;
import dev.lichen.Filters;
import java.util.Arrays;

/** Run OpenCL Kernel. */
final class KernelOperation extends Operation {
    private static final String EXAMPLE =
        "__kernel void across(__global const float *input, __global float *output,\n"
        + "                     int width, int height) {\n"
        + "    int x = get_global_id(0);\n"
        + "    int y = get_global_id(1);\n"
        + "    float step = input[lichen_at(x + 1, y)] - input[lichen_at(x - 1, y)];\n"
        + "    output[y * width + x] = fabs(step);\n"
        + "}";

    KernelOperation() {
        super("lichen Run OpenCL Kernel", Kind.IN_PLACE);
    }

    @Override
    void declare(Form form) {
        form.add(Field.Kind.LINES, "source", "OpenCL C:", EXAMPLE);
        form.addNumber("halo", "How far it reads (pixels)", 1);
        form.addText("parameters", "Parameters (name=value)", "");
        form.addText("kernel", "Kernel (if there are several)", "");
        form.addText("bands", "Bands written (or blank)", "");
    }

    @Override
    Job open(Values values) {
        Filter filter = Filters.opencl(values.text("source"), values.integer("halo"));
        for (String key : Arrays.asList("kernel", "bands")) {
            if (values.has(key)) {
                filter = filter.with(key, values.text(key).trim());
            }
        }
        return Job.of(values, Tables.withParameters(filter, values.text("parameters")));
    }
}
