package dev.lichen.imagej;

import java.util.Arrays;
import java.util.List;

/** One line of a dialog, and one key of a macro. Every value is text. */
final class Field {
    enum Kind { TEXT, LINES, CHECKBOX, CHOICE, CHOICES, OPEN_IMAGE, INPUT_FILE, OUTPUT_FILE }

    static final String CHECKED = "true";
    static final String UNCHECKED = "false";

    final Kind kind;
    final String key;
    final String label;
    final String defaultValue;
    final List<String> choices;

    Field(Kind kind, String key, String label, String defaultValue, List<String> choices) {
        this.kind = kind;
        this.key = key;
        this.label = label;
        this.defaultValue = defaultValue;
        this.choices = choices;
    }

    /** A macro's value, spelled as the dialog would give it. */
    String accept(String value) {
        if (kind == Kind.CHECKBOX) {
            return Arrays.asList(CHECKED, "yes", "1")
                       .contains(
                           choose(value, Arrays.asList(CHECKED, UNCHECKED, "yes", "no", "1", "0")))
                ? CHECKED
                : UNCHECKED;
        }
        return kind == Kind.CHOICE ? choose(value, choices) : value;
    }

    private String choose(String value, List<String> allowed) {
        for (String choice : allowed) {
            if (choice.equalsIgnoreCase(value.trim())) {
                return choice;
            }
        }
        throw new IllegalArgumentException(
            key + " is one of " + String.join(", ", allowed) + ", and not \"" + value + "\"");
    }
}
