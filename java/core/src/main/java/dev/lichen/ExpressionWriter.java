package dev.lichen;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Writes expressions in lichen's own language. Each operation gets a line, so a value that is used
 * twice is written once, and a long sum does not nest.
 */
final class ExpressionWriter {
    private final StringBuilder source = new StringBuilder();
    private final Map<Expression, String> names = new IdentityHashMap<>();
    private final Map<Tensor, String> tables = new IdentityHashMap<>();

    ExpressionWriter(Expression... results) {
        if (results.length == 0) {
            throw new IllegalArgumentException("an expression filter needs a result");
        }
        List<String> resultNames = new ArrayList<>();
        for (Expression result : results) {
            defineAll(result);
            resultNames.add(names.get(result));
        }
        source.append(String.join(", ", resultNames));
    }

    String source() {
        return source.toString();
    }

    Filter toFilter() {
        Filter filter = Filters.expression(source());
        for (Map.Entry<Tensor, String> table : tables.entrySet()) {
            filter = filter.withParameter(table.getValue(), table.getKey());
        }
        return filter;
    }

    /** A loop in the user's code makes a tree too deep to recurse through. */
    private void defineAll(Expression result) {
        Deque<Expression> pending = new ArrayDeque<>();
        pending.push(result);
        while (!pending.isEmpty()) {
            Expression next = pending.peek();
            int waiting = pending.size();
            for (Expression operand : next.operands) {
                if (!names.containsKey(operand)) {
                    pending.push(operand);
                }
            }
            if (pending.size() == waiting) {
                pending.pop();
                if (!names.containsKey(next)) {
                    names.put(next, next.operands.isEmpty() ? next.form : define(next));
                }
            }
        }
    }

    private String define(Expression expression) {
        List<String> arguments = new ArrayList<>();
        if (expression.table != null) {
            tables.putIfAbsent(expression.table, "table" + tables.size());
            arguments.add(tables.get(expression.table));
        }
        expression.operands.forEach(operand -> arguments.add(names.get(operand)));
        String name = "v" + names.size();
        String value = String.format(Locale.ROOT, expression.form, arguments.toArray());
        source.append(name).append(" = ").append(value).append('\n');
        return name;
    }
}
