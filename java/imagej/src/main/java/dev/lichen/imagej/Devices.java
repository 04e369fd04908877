package dev.lichen.imagej;

import dev.lichen.Device;
import dev.lichen.Lichen;
import dev.lichen.LichenException;
import dev.lichen.Options;
import ij.IJ;
import ij.Prefs;
import java.awt.Choice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The Devices command, and the choice that it keeps in ImageJ's preferences. */
final class Devices {
    static final String KEY = "device";

    private static final String TITLE = "lichen Devices";
    private static final String PREFERENCE = "lichen.device";
    private static final String AUTO = "auto";
    private static final String CPU = "cpu";
    private static final String BEST_OPENCL = "opencl";

    private static Boolean hasGpu;

    private Devices() {}

    static void run() {
        List<Device> devices = Device.list();
        List<String> names = new ArrayList<>(Collections.singletonList(AUTO));
        devices.forEach(device -> names.add(device.name()));
        if (devices.size() > 1) {
            names.add(BEST_OPENCL);
        }
        Form form = new Form();
        String current = names.contains(chosen()) ? chosen() : AUTO;
        form.add(new Field(Field.Kind.CHOICE, KEY, "Run on", current, names));
        form.addCheckbox("test", "Test each device, and log the results");

        Values values =
            MacroOptions.areGiven() ? form.accept(MacroOptions.given()) : ask(form, devices);
        if (values == null) {
            return;
        }
        Prefs.set(PREFERENCE, values.text(KEY));
        if (values.isChecked("test")) {
            devices.forEach(device -> IJ.log(device + ": " + test(device)));
            Device.whyNoOpenCl().ifPresent(IJ::log);
        }
        MacroOptions.record(form, values);
    }

    /** For the device that a macro names, or else the chosen one, which may since have gone. */
    static Options options(Values values, boolean needsOpenCl) {
        Options options = new Options().threads(Prefs.getThreads());
        if (values.has(KEY)) {
            return options.device(values.text(KEY));
        }
        if (needsOpenCl) {
            return options.device(chosen().startsWith(BEST_OPENCL) ? chosen() : BEST_OPENCL);
        }
        // Without a GPU, "auto" would say so in the log after every command.
        boolean takesCpu = chosen().equals(CPU) || (chosen().equals(AUTO) && !hasGpu());
        return takesCpu ? options : options.device(chosen()).deviceFallback(true);
    }

    private static synchronized boolean hasGpu() {
        if (hasGpu == null) {
            hasGpu = Device.list().stream().anyMatch(device -> device.kind().endsWith("-gpu"));
        }
        return hasGpu;
    }

    private static String chosen() {
        return Prefs.get(PREFERENCE, AUTO);
    }

    private static Values ask(Form form, List<Device> devices) {
        FormDialog dialog = new FormDialog(TITLE, form);
        // The preference outranks the dialog's own memory: a macro may have changed it.
        ((Choice) dialog.window().getChoices().firstElement()).select(chosen());
        StringBuilder list = new StringBuilder("auto: a GPU if there is one, and else the CPU\n");
        devices.forEach(device -> list.append(device).append('\n'));
        list.append(Device.whyNoOpenCl().orElse("opencl: the best OpenCL device"));
        dialog.window().addMessage(Messages.wrap(list.toString()));
        dialog.window().addMessage(
            "lichen " + Lichen.version() + " (" + Lichen.instructionSet() + ")");
        return dialog.show();
    }

    private static String test(Device device) {
        try {
            return "self-test passed, worst error " + IJ.d2s(device.selfTest(), -1);
        } catch (LichenException failure) {
            return "self-test FAILED: " + failure.getMessage();
        }
    }
}
