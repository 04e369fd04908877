package dev.lichen.imagej;

import ij.IJ;
import ij.ImagePlus;
import ij.WindowManager;
import java.io.IOException;
import java.util.Map;

/** Runs an operation on the current image, with settings from a dialog or a macro. */
final class ImageCommand {
    static final String STACK = "stack";
    /** ImageJ's word for the default, which is not the whole stack. */
    static final String SLICE = "slice";
    static final String FLOAT = "float";
    static final String SAMPLES = "samples";

    private final Operation operation;
    private final ImagePlus image;
    private final Form form = new Form();
    private final boolean hasSettings;

    private ImageCommand(Operation operation, ImagePlus image) {
        this.operation = operation;
        this.image = image;
        operation.declare(form);
        hasSettings = !form.fields().isEmpty();
        if (operation.kind == Operation.Kind.TEXTURES) {
            form.add(Field.Kind.OUTPUT_FILE, SAMPLES, "Only export samples to (CSV)", "");
        }
        if (operation.kind == Operation.Kind.IN_PLACE) {
            form.addCheckbox(FLOAT, "New 32-bit image");
        }
    }

    static void run(Operation operation) throws IOException {
        ImagePlus image = WindowManager.getCurrentImage();
        if (image == null) {
            throw new IllegalArgumentException("there are no images open");
        }
        if (image.getType() == ImagePlus.COLOR_256 && operation.kind == Operation.Kind.IN_PLACE) {
            throw new IllegalArgumentException(
                "8-bit color cannot be filtered; use Image > Type > RGB Color first");
        }
        if (image.getRoi() != null) {
            image.getRoi().endPaste();
        }
        if (!image.lock()) {
            return;
        }
        try {
            new ImageCommand(operation, image).run();
        } finally {
            image.unlock();
        }
    }

    static boolean isInPlace(Operation operation, Values values) {
        return operation.kind == Operation.Kind.IN_PLACE && !values.has(FLOAT);
    }

    private void run() throws IOException {
        IJ.resetEscape();
        Values values = MacroOptions.areGiven() || (MacroOptions.isMacroThread() && !hasSettings)
            ? fromMacro()
            : ask();
        if (values == null) {
            return;
        }
        IJ.resetEscape();
        long start = System.currentTimeMillis();
        try (Job job = operation.open(values)) {
            apply(job, values);
            job.logWarnings(operation.title);
            IJ.showTime(image, start, operation.title + " on " + job.tiling().device() + ": ");
        }
        MacroOptions.record(form, values);
    }

    private Values fromMacro() {
        addStackField();
        Map<String, String> options = MacroOptions.given();
        options.remove(SLICE);
        return form.accept(options);
    }

    private Values ask() {
        if (image.getStackSize() > 1) {
            addStackField();
        }
        FormDialog dialog = new FormDialog(operation.title, form);
        try (Preview preview = new Preview(image, operation, dialog)) {
            preview.refresh();
            return dialog.show();
        }
    }

    private void addStackField() {
        form.addCheckbox(STACK, "Whole stack (" + image.getStackSize() + " images)");
    }

    private void apply(Job job, Values values) throws IOException {
        if (operation.kind == Operation.Kind.TEXTURES && values.has(SAMPLES)) {
            SampleExport.run(image, job, operation, values);
        } else if (isInPlace(operation, values)) {
            new InPlace(image, job).run(values.has(STACK));
        } else {
            NewImage result = new NewImage(image, job, values.has(STACK), values.has(FLOAT));
            IJ.showStatus(operation.title + ": " + result.describe());
            result.run(operation, values).show();
        }
    }
}
