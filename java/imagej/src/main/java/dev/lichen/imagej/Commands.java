package dev.lichen.imagej;

import ij.Macro;
import ij.plugin.PlugIn;

/** The commands of lichen's menu, as plugins.config calls them. */
public final class Commands implements PlugIn {
    /** For ImageJ. */
    public Commands() {}

    /**
     * Runs a command by its short name, such as "gaussian", without ImageJ's menus, which plain
     * ImageJ cannot build without a display. A macro reaches it through {@code call}.
     */
    public static void call(String name, String options) {
        Thread thread = Thread.currentThread();
        String ownName = thread.getName();
        thread.setName(MacroOptions.MACRO_THREAD + "lichen");
        Macro.setOptions(options + " ");
        try {
            new Commands().run(name);
        } finally {
            Macro.setOptions(null);
            thread.setName(ownName);
        }
    }

    @Override
    public void run(String name) {
        Messages.guard("lichen", () -> {
            if (name.equals("devices")) {
                Devices.run();
            } else if (name.equals("large-file")) {
                LargeFileCommand.run();
            } else {
                ImageCommand.run(Operations.named(name));
            }
        });
    }
}
