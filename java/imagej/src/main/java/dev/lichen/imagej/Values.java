package dev.lichen.imagej;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a dialog or a macro has given for each key of a {@link Form}. */
public final class Values {
    private final Map<String, String> texts;

    Values(Map<String, String> texts) {
        this.texts = texts;
    }

    /** A line of text, or the chosen item. */
    public String text(String key) {
        if (!texts.containsKey(key)) {
            throw new IllegalArgumentException("the form has no key \"" + key + "\"");
        }
        return texts.get(key);
    }

    /** A number. Other text ends the command with a message. */
    public double number(String key) {
        return Tables.number(key, text(key));
    }

    /** A whole number. Other text ends the command with a message. */
    public int integer(String key) {
        double number = number(key);
        if (number != (int) number) {
            throw new IllegalArgumentException(
                key + " needs a whole number, and not \"" + text(key) + "\"");
        }
        return (int) number;
    }

    /** Whether a checkbox is on. */
    public boolean isChecked(String key) {
        return text(key).equals(Field.CHECKED);
    }

    /** Whether the form has such a key, and it is neither blank nor unchecked. */
    boolean has(String key) {
        String text = texts.getOrDefault(key, "").trim();
        return !text.isEmpty() && !text.equals(Field.UNCHECKED);
    }

    Path path(String key) {
        if (!has(key)) {
            throw new IllegalArgumentException(key + " needs the path of a file");
        }
        // Windows' "Copy as path" adds the quotes.
        return Paths.get(text(key).trim().replaceFirst("^\"(.*)\"$", "$1")).toAbsolutePath();
    }

    Values and(Values more) {
        Map<String, String> all = new LinkedHashMap<>(texts);
        all.putAll(more.texts);
        return new Values(all);
    }
}
