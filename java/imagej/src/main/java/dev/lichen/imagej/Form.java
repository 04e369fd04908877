package dev.lichen.imagej;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The settings of a command. Each has a label for the dialog, and a key for macros and {@link
 * Values}, of lower-case letters, digits and underscores.
 */
public final class Form {
    private final Map<String, Field> fields = new LinkedHashMap<>();

    Form() {}

    /** Adds a number. */
    public void addNumber(String key, String label, double defaultValue) {
        addText(key, label, Double.toString(defaultValue).replaceFirst("\\.0$", ""));
    }

    /** Adds a line of text. */
    public void addText(String key, String label, String defaultValue) {
        add(Field.Kind.TEXT, key, label, defaultValue);
    }

    /** Adds a checkbox, which is off by default. A macro turns it on by naming its key. */
    public void addCheckbox(String key, String label) {
        add(Field.Kind.CHECKBOX, key, label, Field.UNCHECKED);
    }

    /** Adds a list to choose from, whose first item is the default. */
    public void addChoice(String key, String label, String... choices) {
        add(new Field(Field.Kind.CHOICE, key, label, choices[0], Arrays.asList(choices.clone())));
    }

    void add(Field.Kind kind, String key, String label, String defaultValue) {
        add(new Field(kind, key, label, defaultValue, Collections.emptyList()));
    }

    void add(Field field) {
        if (!field.key.matches("[a-z][a-z0-9_]*")) {
            throw new IllegalArgumentException("the key \"" + field.key
                + "\" must be of lower-case letters, digits and underscores");
        }
        if (fields.putIfAbsent(field.key, field) != null) {
            throw new IllegalArgumentException("the key \"" + field.key + "\" is already taken");
        }
    }

    List<Field> fields() {
        return new ArrayList<>(fields.values());
    }

    /** A macro's options, with defaults for the rest. Any command takes a device. */
    Values accept(Map<String, String> options) {
        Map<String, String> texts = new LinkedHashMap<>();
        fields.forEach((key, field) -> texts.put(key, field.defaultValue));
        options.forEach((key, value) -> {
            if (fields.containsKey(key)) {
                texts.put(key, fields.get(key).accept(value));
            } else if (key.equals(Devices.KEY)) {
                texts.put(key, value);
            } else {
                throw new IllegalArgumentException("there is no option \"" + key + "\", but only "
                    + String.join(", ", fields.keySet()));
            }
        });
        return new Values(texts);
    }
}
