package dev.lichen.imagej;

import dev.lichen.Filter;
import dev.lichen.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers and tables of them, as people type them. */
final class Tables {
    private static final Pattern PARAMETER =
        Pattern.compile("[\\s,;]*(\\w+)\\s*=([^=]*?)(?=[\\s,;]+[A-Za-z_]\\w*\\s*=|$)");

    private Tables() {}

    static double number(String name, String text) {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException failure) {
            throw new IllegalArgumentException(
                name + " needs a number such as 1.5, and not \"" + text + "\"", failure);
        }
    }

    /** Rows end at line breaks or semicolons. Spaces or commas part their numbers. */
    static Tensor parse(String name, String text) {
        List<double[]> rows = new ArrayList<>();
        for (String line : text.split("[;\r\n]")) {
            if (line.trim().isEmpty()) {
                continue;
            }
            String[] words = line.trim().split("\\s*,\\s*|\\s+");
            rows.add(Arrays.stream(words).mapToDouble(word -> number(name, word)).toArray());
            if (words.length != rows.get(0).length) {
                throw new IllegalArgumentException("row " + rows.size() + " of " + name + " has "
                    + words.length + " numbers, but the first has " + rows.get(0).length);
            }
        }
        if (rows.isEmpty()) {
            throw new IllegalArgumentException(name + " has no numbers");
        }
        double[] all = rows.stream().flatMapToDouble(Arrays::stream).toArray();
        return rows.size() == 1 ? Tensor.of(all, all.length)
                                : Tensor.of(all, rows.size(), rows.get(0).length);
    }

    /** Gives the filter parameters such as "r=3 k=1,2;3,4". */
    static Filter withParameters(Filter filter, String text) {
        String list = text.trim();
        Matcher matcher = PARAMETER.matcher(list);
        for (int at = 0; at < list.length(); at = matcher.end()) {
            if (!matcher.region(at, list.length()).lookingAt()) {
                throw new IllegalArgumentException(
                    "parameters are written as name=value, and not \"" + list.substring(at) + "\"");
            }
            Tensor table = parse(matcher.group(1), matcher.group(2));
            filter = filter.withParameter(
                matcher.group(1), table.count() == 1 ? table.reshape() : table);
        }
        return filter;
    }
}
