package dev.lichen.spark;

import dev.lichen.LichenException;
import dev.lichen.Outputs;
import dev.lichen.Session;
import dev.lichen.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Queue;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** A partition's rows in their order, with the model's outputs added. It reads a batch ahead. */
final class ScoredRows implements Iterator<Row> {
    private static final int USUAL_ROWS = 64;
    /** Larger batches are no faster on a CPU, and take more memory. */
    private static final long USUAL_ELEMENTS = 1 << 20;

    private final Iterator<Row> source;
    private final Session session;
    private final Layout layout;
    private final String handleInvalid;
    private final long mostRows;
    private final long enoughElements;
    private final Queue<Row> ready = new ArrayDeque<>();
    private long rowsRead;

    ScoredRows(Iterator<Row> source, Session session, Layout layout, Settings settings) {
        this.source = source;
        this.session = session;
        this.layout = layout;
        handleInvalid = settings.handleInvalid;
        boolean isSizeFree = layout.fixedRows == Layout.ANY;
        if (layout.runsRowsAlone) {
            mostRows = 1;
        } else if (isSizeFree) {
            mostRows = settings.batchSize == 0 ? USUAL_ROWS : settings.batchSize;
        } else {
            mostRows = Math.max(layout.fixedRows, 1);
        }
        enoughElements = isSizeFree && settings.batchSize == 0 ? USUAL_ELEMENTS : Long.MAX_VALUE;
        session.selectOutputs(
            layout.outputs.stream().map(OutputColumn::outputName).toArray(String[] ::new));
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && source.hasNext()) {
            scoreNextBatch();
        }
        return !ready.isEmpty();
    }

    @Override
    public Row next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    private void scoreNextBatch() {
        List<Pending> batch = new ArrayList<>();
        // Padding would change the results, so only rows of equal shapes run together.
        Map<String, List<Pending>> byShapes = new LinkedHashMap<>();
        long elements = 0;
        while (batch.size() < mostRows && elements < enoughElements && source.hasNext()) {
            Pending row = read(source.next());
            batch.add(row);
            if (row.cells != null) {
                byShapes.computeIfAbsent(row.shapes(), shapes -> new ArrayList<>()).add(row);
                elements += Arrays.stream(row.cells).mapToLong(Cell::count).sum();
            }
        }
        byShapes.values().forEach(this::score);
        for (Pending row : batch) {
            if (!row.isSkipped) {
                ready.add(RowFactory.create(row.values));
            }
        }
    }

    private Pending read(Row row) {
        Pending pending = new Pending(rowsRead++, layout.schema.size());
        for (int i = 0; i < row.size(); i++) {
            pending.values[i] = row.get(i);
        }
        if (layout.inputs.stream().anyMatch(input -> input.isNullIn(row))) {
            return pending;
        }
        try {
            Cell[] cells = new Cell[layout.inputs.size()];
            for (int i = 0; i < cells.length; i++) {
                cells[i] = layout.inputs.get(i).read(row);
            }
            pending.cells = cells;
        } catch (InvalidRowException failure) {
            reject(pending, failure.getMessage());
        }
        return pending;
    }

    /** If the model refuses the rows, each half is tried, until the bad ones stand alone. */
    private void score(List<Pending> rows) {
        try {
            run(rows);
        } catch (LichenException failure) {
            if (failure.code() != LichenException.Code.INPUT) {
                throw failure;
            }
            if (rows.size() == 1) {
                reject(rows.get(0), failure.getMessage());
            } else {
                score(rows.subList(0, rows.size() / 2));
                score(rows.subList(rows.size() / 2, rows.size()));
            }
        }
    }

    private void run(List<Pending> rows) {
        int size = Math.toIntExact(Math.max(rows.size(), layout.fixedRows));
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (int i = 0; i < layout.inputs.size(); i++) {
            List<Cell> cells = new ArrayList<>();
            for (Pending row : rows) {
                cells.add(row.cells[i]);
            }
            InputColumn input = layout.inputs.get(i);
            inputs.put(input.inputName(), input.stack(cells, size));
        }
        if (layout.runsRowsAlone) {
            // A result must not depend on how Spark has cut the partitions.
            session.resetState();
        }
        Outputs outputs = session.run(inputs);

        int column = layout.schema.size() - layout.outputs.size();
        for (OutputColumn output : layout.outputs) {
            Object[] values = output.split(outputs.value(output.outputName()), size, rows.size());
            for (int row = 0; row < values.length; row++) {
                rows.get(row).values[column] = values[row];
            }
            column++;
        }
    }

    private void reject(Pending row, String cause) {
        if (handleInvalid.equals("error")) {
            throw new IllegalArgumentException("row " + row.index + " of this partition: " + cause
                + ". To go on past such rows, set handleInvalid to \"skip\" or \"keep\".");
        }
        row.isSkipped = handleInvalid.equals("skip");
    }

    private static final class Pending {
        final long index;
        /** The row's own, and then the outputs. */
        final Object[] values;
        /** Null if the row is not to be run. */
        Cell[] cells;
        boolean isSkipped;

        Pending(long index, int columns) {
            this.index = index;
            values = new Object[columns];
        }

        String shapes() {
            return Arrays.deepToString(Arrays.stream(cells).map(cell -> cell.shape).toArray());
        }
    }
}
