package dev.lichen.imagej;

import dev.lichen.Filters;
import dev.lichen.Tensor;
import java.util.Arrays;

/** Convolves with a kernel that is typed in. */
final class Convolution extends Operation {
    Convolution() {
        super("lichen Convolve", Kind.IN_PLACE);
    }

    @Override
    void declare(Form form) {
        form.add(Field.Kind.LINES, "kernel",
            "Kernel, with a line for each row:", "0 -1 0\n-1 5 -1\n0 -1 0");
        form.addCheckbox("normalize", "Divide the kernel by its sum");
    }

    @Override
    Job open(Values values) {
        Tensor kernel = Tables.parse("kernel", values.text("kernel"));
        double sum = Arrays.stream(kernel.doubles()).sum();
        if (values.isChecked("normalize") && sum != 0) {
            double[] weights =
                Arrays.stream(kernel.doubles()).map(weight -> weight / sum).toArray();
            kernel = Tensor.of(weights, kernel.shape());
        }
        return Job.of(values, Filters.convolve(kernel));
    }
}
