package dev.lichen.imagej;

import dev.lichen.LichenException;
import ij.IJ;
import ij.Macro;
import ij.macro.Interpreter;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Objects;

/** Failures and sizes, in words for the user. */
final class Messages {
    /** What a command does. */
    interface Work {
        void run() throws IOException;
    }

    private Messages() {}

    /** Runs a command. A failure is a message and stops a macro, as does Esc. */
    static void guard(String title, Work work) {
        try {
            work.run();
        } catch (
            LichenException | IllegalArgumentException | IOException | OutOfMemoryError failure) {
            IJ.showProgress(1.0);
            if (isCancellation(failure)) {
                IJ.showStatus(title + ": cancelled");
                stopMacro();
            } else if (IJ.getInstance() == null) {
                // In a batch job, nobody would ever close the dialog of a macro's error.
                IJ.log(title + ": " + describe(failure));
                stopMacro();
            } else {
                IJ.error(title, describe(failure));
            }
        }
    }

    private static void stopMacro() {
        if (MacroOptions.isMacroThread()) {
            Interpreter.abort();
            Macro.abort();
        }
    }

    private static boolean isCancellation(Throwable failure) {
        return failure instanceof LichenException
            && ((LichenException) failure).code() == LichenException.Code.CANCELLED;
    }

    static String describe(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            return "ImageJ has run out of memory; see Edit > Options > Memory & Threads";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied: " + failure.getMessage();
        }
        return Objects.toString(failure.getMessage(), failure.toString());
    }

    /** Breaks long lines, which ImageJ's dialogs would grow to fit. */
    static String wrap(String text) {
        return text.replaceAll("(?m)(?=.{71})(.{1,70}) ", "$1\n");
    }

    static String size(double bytes) {
        String[] units = {"bytes", "KB", "MB", "GB", "TB"};
        int unit = 0;
        for (; bytes >= 1024 && unit < units.length - 1; unit++) {
            bytes /= 1024;
        }
        return IJ.d2s(bytes, unit > 0 && bytes < 100 ? 1 : 0) + " " + units[unit];
    }
}
