package dev.lichen.imagej;

import dev.lichen.Filter;
import ij.plugin.PlugIn;

/**
 * An ImageJ command made from a {@link Filter}. It has a dialog with a preview, selections, stacks,
 * Undo, a progress bar, Esc and macros, and runs on the device that the user has chosen. The result
 * replaces the image's pixels, unless the user asks for a new 32-bit image.
 *
 * <p>A subclass needs a public constructor without arguments, and a line in its jar's
 * plugins.config. The keys "stack", "slice", "float" and "device" are taken.
 */
public abstract class FilterCommand implements PlugIn {
    private final String title;

    /** The title is that of the dialog, and of messages. */
    protected FilterCommand(String title) {
        this.title = title;
    }

    /** Adds the command's settings, if it has any. */
    protected void declare(Form form) {}

    /**
     * The filter for these settings. A preview calls this on a thread of its own. To refuse them,
     * throw an IllegalArgumentException, whose message the user sees.
     */
    protected abstract Filter filter(Values values);

    @Override
    public final void run(String argument) {
        Operation operation = new Operation(title, Operation.Kind.IN_PLACE) {
            @Override
            void declare(Form form) {
                FilterCommand.this.declare(form);
            }

            @Override
            Job open(Values values) {
                return Job.of(values, filter(values));
            }
        };
        Messages.guard(title, () -> ImageCommand.run(operation));
    }
}
