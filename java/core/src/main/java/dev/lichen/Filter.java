package dev.lichen;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * A stage of a {@link Chain}, with its settings. {@link Filters} makes one. It never changes, and
 * holds nothing to close.
 *
 * <p>Settings have the names that they have on the command line, and are checked when a chain is
 * made.
 */
public final class Filter {
    /** Adds the stage to a native chain, and returns its address. */
    interface Origin {
        /** A stage that uses a model acquires it, and adds it to {@code models}. */
        long addTo(long chain, int number, List<Handle> models);
    }

    private final String name;
    private final Origin origin;
    private final TileFunction function;
    /** Each takes the address of the stage. */
    private final List<LongConsumer> settings;

    Filter(String name, Origin origin, TileFunction function) {
        this(name, origin, function, Collections.emptyList());
    }

    private Filter(String name, Origin origin, TileFunction function, List<LongConsumer> settings) {
        this.name = name;
        this.origin = origin;
        this.function = function;
        this.settings = settings;
    }

    /** The same, with a setting given as text, which serves any kind but a tensor. */
    public Filter with(String setting, String text) {
        Objects.requireNonNull(text, "text");
        return with(stage -> request("set text", stage, setting).text(text).send());
    }

    /** The same, with a setting that is a number or a list. */
    public Filter with(String setting, double... numbers) {
        double[] copy = numbers.clone();
        return with(stage -> request("set numbers", stage, setting).reals(copy).send());
    }

    /** The same, with a setting that is a tensor. A chain copies it when it is made. */
    public Filter with(String setting, Tensor tensor) {
        return withTensor("set tensor", setting, tensor);
    }

    /** The same, with a number that an expression's or a kernel's source names. */
    public Filter withParameter(String parameter, double number) {
        return withParameter(parameter, Tensor.of(new double[] {number}).reshape());
    }

    /** The same, with a table that an expression's or a kernel's source names. */
    public Filter withParameter(String parameter, Tensor table) {
        return withTensor("set parameter", parameter, table);
    }

    /** Runs this filter alone, on all cores of the CPU. For many images, keep a {@link Chain}. */
    public Pixels apply(Pixels input) {
        return apply(input, new Options());
    }

    /** Runs this filter alone, with the options' threads and device. */
    public Pixels apply(Pixels input, Options options) {
        try (Chain chain = Chain.of(options, this)) {
            return chain.run(input);
        }
    }

    /** Such as "gaussian"; or "model" or "function". */
    public String name() {
        return name;
    }

    @Override
    public String toString() {
        return name;
    }

    TileFunction function() {
        return function;
    }

    void addTo(long chain, int number, List<Handle> models) {
        long stage = origin.addTo(chain, number, models);
        settings.forEach(setting -> setting.accept(stage));
    }

    private Filter withTensor(String operation, String setting, Tensor tensor) {
        Objects.requireNonNull(tensor, "tensor");
        return with(stage -> {
            Request request = request(operation, stage, setting);
            NativeValues.with(tensor, copy -> request.integer(copy).send());
        });
    }

    private Filter with(LongConsumer setting) {
        List<LongConsumer> more = new ArrayList<>(settings);
        more.add(setting);
        return new Filter(name, origin, function, more);
    }

    private static Request request(String operation, long stage, String setting) {
        return Request.to(operation).integer(stage).text(setting);
    }
}
