package dev.lichen.imagej;

import com.twelvemonkeys.imageio.metadata.Entry;
import dev.lichen.ImageSpec;
import ij.IJ;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Process Large File: from one TIFF to another, a tile at a time. */
final class LargeFileCommand {
    private static final String TITLE = "lichen Process Large File";
    private static final String FILTER = "filter";

    private LargeFileCommand() {}

    static void run() throws IOException {
        Values values = MacroOptions.areGiven() ? fromMacro() : ask();
        if (values == null) {
            return;
        }
        IJ.resetEscape();
        Path input = values.path("input");
        Path output = values.path("output");
        requireDistinctTiffs(input, output);
        Operation operation = Operations.named(values.text(FILTER));
        try (Job job = operation.open(values);
            TiffInput source = new TiffInput(input, values.isChecked(ImageCommand.FLOAT));
            PartialFile file = new PartialFile(output)) {
            process(source, job, file.path(), values.text("compression").equals("deflate"));
            file.finish();
            job.logWarnings(TITLE);
        }
        IJ.showStatus("Wrote " + output);
        MacroOptions.record(formWith(operation), values);
    }

    private static void process(TiffInput source, Job job, Path path, boolean compresses)
        throws IOException {
        int images = source.imageCount();
        if (images > 1 && job.takesVolumes()) {
            throw new IllegalArgumentException(
                "the file has channels or frames, so it is not one volume");
        }
        ImageSpec input = source.image(0).spec();
        ImageSpec result = job.plan(input);
        IJ.showStatus(
            TITLE + ": " + result + ", " + Messages.size((double) result.byteCount() * images));
        List<Entry> tags =
            new CarriedTags(source.firstPage(), job.tiling()).forResult(input, result);
        try (TiffOutput output = new TiffOutput(path, result, images, compresses)) {
            for (int image = 0; image < images; image++) {
                job.run(source.image(image), output.image(image), image, images);
            }
            output.finish(tags);
        }
    }

    private static void requireDistinctTiffs(Path input, Path output) throws IOException {
        if (!Files.isRegularFile(input)) {
            throw new IOException("there is no file " + input);
        }
        if (Files.exists(output) && Files.isSameFile(input, output)) {
            throw new IOException("the output would replace the input, " + input);
        }
        if (!output.toString().matches("(?is).*\\.tiff?")) {
            throw new IOException("the output is a TIFF, so its name must end in .tif: " + output);
        }
    }

    private static Form filesForm() {
        Form form = new Form();
        form.add(Field.Kind.INPUT_FILE, "input", "Input (TIFF)", "");
        form.add(Field.Kind.OUTPUT_FILE, "output", "Output (TIFF)", "");
        form.addChoice(FILTER, "Filter", Operations.names());
        form.addChoice("compression", "Compression", "deflate", "none");
        form.addCheckbox(ImageCommand.FLOAT, "Convert to 32-bit first");
        return form;
    }

    private static Form formWith(Operation operation) {
        Form form = filesForm();
        operation.declare(form);
        return form;
    }

    private static Values fromMacro() {
        Map<String, String> options = MacroOptions.given();
        String name = options.getOrDefault(FILTER, "").toLowerCase(Locale.ROOT);
        return formWith(Operations.named(name)).accept(options);
    }

    private static Values ask() {
        FormDialog dialog = new FormDialog(TITLE, filesForm());
        dialog.window().addMessage("The filter's settings come next.\n"
            + "ImageJ itself opens only results without compression.");
        Values files = dialog.show();
        if (files == null) {
            return null;
        }
        Operation operation = Operations.named(files.text(FILTER));
        Form form = new Form();
        operation.declare(form);
        if (form.fields().isEmpty()) {
            return files;
        }
        Values settings = new FormDialog(operation.title, form).show();
        return settings == null ? null : files.and(settings);
    }
}
