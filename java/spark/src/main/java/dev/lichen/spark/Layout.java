package dev.lichen.spark;

import dev.lichen.Model;
import dev.lichen.ValueInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Which columns feed which inputs and take which outputs, and how many rows one run may have. */
final class Layout {
    /** As a number of rows: the model takes any. */
    static final long ANY = -1;

    final List<InputColumn> inputs = new ArrayList<>();
    final List<OutputColumn> outputs = new ArrayList<>();
    /** The rows that each run must have, or {@link #ANY}. */
    final long fixedRows;
    /** Whether rows would affect each other in one run, or could not be told apart after it. */
    final boolean runsRowsAlone;
    final StructType schema;

    Layout(Settings settings, Model model) {
        this(settings, model.inputs(), model.defaultInputs(), model.outputs(), model.isStateful());
    }

    Layout(Settings settings, List<ValueInfo> modelInputs, List<ValueInfo> defaultInputs,
        List<ValueInfo> modelOutputs, boolean isStateful) {
        matchInputs(settings, modelInputs, defaultInputs);
        fixedRows = inputs.stream().mapToLong(InputColumn::fixedRows).max().orElse(ANY);
        matchOutputs(settings, modelOutputs);
        runsRowsAlone = isStateful || !inputs.stream().allMatch(InputColumn::hasBatchAxis)
            || !outputs.stream().allMatch(OutputColumn::allowsBatches);

        StructType extended = settings.schema;
        for (OutputColumn output : outputs) {
            String name = output.field().name();
            if (Arrays.stream(extended.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
                throw new IllegalArgumentException("there is already a column '" + name + "'");
            }
            extended = extended.add(output.field());
        }
        schema = extended;
    }

    private void matchInputs(Settings settings, List<ValueInfo> needed, List<ValueInfo> optional) {
        String[] columns = settings.inputCols;
        String[] names = settings.inputNames.length > 0 ? settings.inputNames : names(needed);
        if (columns.length == 0 || columns.length != names.length) {
            throw new IllegalArgumentException("inputCols is " + Arrays.toString(columns)
                + ", but must have a column for each of the inputs " + Arrays.toString(names));
        }
        if (Arrays.stream(names).distinct().count() < names.length) {
            throw new IllegalArgumentException("inputNames has a name twice");
        }
        List<ValueInfo> known = new ArrayList<>(needed);
        known.addAll(optional);
        for (int i = 0; i < columns.length; i++) {
            Optional<ValueInfo> input = find(known, names[i]);
            if (!input.isPresent()) {
                throw new IllegalArgumentException(
                    "the model has no input '" + names[i] + "'; it takes " + needed);
            }
            inputs.add(new InputColumn(settings, columns[i], input.get()));
        }
    }

    private void matchOutputs(Settings settings, List<ValueInfo> declared) {
        String[] columns = settings.outputCols;
        boolean areNamed = settings.outputNames.length > 0;
        String[] names = areNamed ? settings.outputNames : names(declared);
        if (columns.length == 0 || columns.length > names.length
            || (areNamed && columns.length < names.length)) {
            throw new IllegalArgumentException("outputCols is " + Arrays.toString(columns)
                + ", which does not match the outputs " + Arrays.toString(names));
        }
        boolean isBatched =
            !settings.keepBatchAxis && inputs.stream().anyMatch(InputColumn::hasBatchAxis);
        for (int i = 0; i < columns.length; i++) {
            ValueInfo output = find(declared, names[i]).orElse(null);
            outputs.add(new OutputColumn(
                columns[i], names[i], output, isBatched, fixedRows, settings.outputVectors));
        }
    }

    private static Optional<ValueInfo> find(List<ValueInfo> values, String name) {
        return values.stream().filter(value -> value.name().equals(name)).findFirst();
    }

    private static String[] names(List<ValueInfo> values) {
        return values.stream().map(ValueInfo::name).toArray(String[] ::new);
    }
}
