package dev.lichen.imagej;

import ij.Macro;
import ij.macro.Interpreter;
import ij.plugin.frame.Recorder;
import java.awt.GraphicsEnvironment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and records a command's options. ImageJ's own reader needs a display, and finds keys inside
 * values, of which a source is full.
 */
final class MacroOptions {
    static final String MACRO_THREAD = "Run$_";

    private final String text;
    private int at;

    private MacroOptions(String text) {
        this.text = text;
    }

    /** Whether the command runs without a dialog. */
    static boolean areGiven() {
        return Macro.getOptions() != null || GraphicsEnvironment.isHeadless();
    }

    /** ImageJ renames a thread on which a macro or a script runs commands. */
    static boolean isMacroThread() {
        return Thread.currentThread().getName().startsWith(MACRO_THREAD);
    }

    /** Those of the running command, by key. */
    static Map<String, String> given() {
        return new MacroOptions(Objects.toString(Macro.getOptions(), "")).readAll();
    }

    /** Gives the recorder, if it is on, a line that repeats the running command. */
    static void record(Form form, Values values) {
        String command = Recorder.getCommand();
        if (!Recorder.record || command == null) {
            return;
        }
        List<String> words = new ArrayList<>();
        for (Field field : form.fields()) {
            String value = values.text(field.key);
            if (field.kind == Field.Kind.CHECKBOX) {
                if (values.isChecked(field.key)) {
                    words.add(field.key);
                }
            } else if (!value.isEmpty() || !field.defaultValue.isEmpty()) {
                words.add(field.key + "=" + quote(value));
            }
        }
        if (words.isEmpty()) {
            // A line without options would open the dialog.
            words.add(ImageCommand.SLICE);
        }
        String arguments = "\"" + Recorder.fixString(command) + "\", \""
            + Recorder.fixString(String.join(" ", words)) + "\");";
        Recorder.disableCommandRecording();
        if (Recorder.scriptMode()) {
            Recorder.recordCall("IJ.run(imp, " + arguments);
        } else {
            Recorder.recordString("run(" + arguments + "\n");
        }
    }

    private static String quote(String value) {
        if (value.matches("[\\w.,:/+-]+")) {
            return value;
        }
        String bracketed = "[" + value + "]";
        if (closingBracket(bracketed, 0) == bracketed.length() - 1) {
            return bracketed;
        }
        return "'" + value.replace("'", "''") + "'";
    }

    private static int closingBracket(String text, int opening) {
        int depth = 0;
        for (int i = opening; i < text.length(); i++) {
            if (text.charAt(i) == '[') {
                depth++;
            } else if (text.charAt(i) == ']' && --depth == 0) {
                return i;
            }
        }
        return -1;
    }

    private Map<String, String> readAll() {
        Map<String, String> options = new LinkedHashMap<>();
        for (take("\\s*"); at < text.length(); take("\\s*")) {
            String key = take("[^\\s=]*").toLowerCase(Locale.ROOT);
            options.put(key, take("=?").isEmpty() ? Field.CHECKED : readValue(key));
        }
        return options;
    }

    private String readValue(String key) {
        if (text.startsWith("[", at)) {
            int end = closingBracket(text, at);
            if (end < 0) {
                throw new IllegalArgumentException("the value of " + key + " has no closing ]");
            }
            String value = text.substring(at + 1, end);
            at = end + 1;
            return value;
        }
        if (text.startsWith("'", at)) {
            List<String> pieces = new ArrayList<>();
            while (!take("'?").isEmpty()) {
                pieces.add(take("[^']*"));
                if (take("'?").isEmpty()) {
                    throw new IllegalArgumentException("the value of " + key + " has no closing '");
                }
            }
            return String.join("'", pieces);
        }
        String word = take("\\S*");
        return word.startsWith("&") ? variable(word.substring(1)) : word;
    }

    private static String variable(String name) {
        Interpreter macro = Interpreter.getInstance();
        String value = macro == null ? null : macro.getVariableAsString(name);
        if (value == null) {
            throw new IllegalArgumentException("the macro has no variable " + name);
        }
        return value;
    }

    /** The pattern must also match nothing. */
    private String take(String pattern) {
        Matcher matcher = Pattern.compile(pattern).matcher(text).region(at, text.length());
        matcher.lookingAt();
        at = matcher.end();
        return matcher.group();
    }
}
