package dev.lichen;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** One of a filter's settings. */
public final class SettingInfo {
    /** What a setting takes. Later releases may add more. */
    public enum Kind {
        /** A number, or a list such as "1,2". */
        NUMBERS,
        /** The same, of whole numbers. */
        INTEGERS,
        /** One of the choices. */
        CHOICE,
        /** A list of them. */
        CHOICES,
        /** Any text. */
        TEXT,
        /** A tensor of numbers. */
        TENSOR
    }

    private final String name;
    private final Kind kind;
    private final String defaultValue;
    private final String summary;
    private final String choices;
    private final int mostItems;
    private final double lowest;
    private final double highest;

    SettingInfo(Reply reply) {
        name = reply.text();
        kind = Kind.values()[reply.smallInteger() - 1];
        defaultValue = reply.text();
        summary = reply.text();
        choices = reply.text();
        mostItems = reply.smallInteger();
        lowest = reply.real();
        highest = reply.real();
    }

    /** Such as "sigma". */
    public String name() {
        return name;
    }

    /** What it takes. */
    public Kind kind() {
        return kind;
    }

    /** The default as text, or "" if the summary describes it. One that must be set has none. */
    public Optional<String> defaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    /** What it means, in a line. */
    public String summary() {
        return summary;
    }

    /** What a choice may be. */
    public List<String> choices() {
        return choices == null ? Collections.emptyList() : Arrays.asList(choices.split(","));
    }

    /** The most numbers in a list. */
    public int mostItems() {
        return mostItems;
    }

    /** The lowest that each number may be. */
    public double lowest() {
        return lowest;
    }

    /** The highest that each number may be. */
    public double highest() {
        return highest;
    }

    @Override
    public String toString() {
        return name;
    }
}
