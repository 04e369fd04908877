import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Trains a network, saves it, and records what DL4J computes once it has loaded the file again. */
final class Trial implements Fixture {
    private static final int TRAINING_STEPS = 8;
    private static final int TRAINING_BATCH = 6;
    private static final int BATCH = 2;

    private final Random random = new Random(1);
    private final Network network;
    private final List<Input> inputs;
    private int trainingSteps = TRAINING_STEPS;
    private UnaryOperator<INDArray> labelsLike =
        output -> Tensors.uniform(Tensors.shape(output), random, 0, 1);
    private INDArray[] masks;
    private List<List<Input>> calls = List.of();
    private Normalization normalization;
    private boolean savesUpdater;
    private boolean reloads = true;

    Trial(Network network, List<Input> inputs) {
        this.network = network;
        this.inputs = inputs;
    }

    /** For layers that DL4J can run but not train. Their parameters are still random. */
    Trial untrained() {
        trainingSteps = 0;
        return this;
    }

    Trial untrainedIn(Release... releases) {
        return List.of(releases).contains(Release.CURRENT) ? untrained() : this;
    }

    /**
     * Where the release loses a setting in its file, the network as it was trained is the judge.
     */
    Trial notReloadedIn(Release release) {
        reloads = Release.CURRENT != release;
        return this;
    }

    Trial withLabels(UnaryOperator<INDArray> fromOutput) {
        labelsLike = fromOutput;
        return this;
    }

    /** One for each input, or null for none. The first sets the size of the batch. */
    Trial withMasks(INDArray... featureMasks) {
        masks = featureMasks;
        return this;
    }

    /** Records consecutive calls of rnnTimeStep, each given the one input of the network. */
    Trial streaming(Input... callInputs) {
        calls = Arrays.stream(callInputs).map(List::of).toList();
        return this;
    }

    Trial with(Normalization storedNormalization) {
        normalization = storedNormalization;
        return this;
    }

    Trial withUpdaterState() {
        savesUpdater = true;
        return this;
    }

    @Override
    public void save(Path folder, String name) throws IOException {
        train();
        Path file = Files.createTempFile(name, ".zip");
        try {
            ModelSerializer.writeModel(network.model(), file.toFile(), savesUpdater);
            if (normalization != null) {
                ModelSerializer.addNormalizerToModel(file.toFile(), normalization.normalizer());
            }
            Network restored = reloads ? network.restore(file.toFile()) : network;
            Map<String, INDArray> arrays = calls.isEmpty() ? run(restored) : stream(restored);
            Archives.copyUndated(file, folder.resolve(name + ".zip"));
            Archives.writeNpz(folder.resolve(name + ".npz"), arrays);
        } finally {
            Files.delete(file);
        }
    }

    private void train() {
        disturbParameters();
        if (normalization != null) {
            INDArray[] features = draw(inputs, TRAINING_BATCH);
            normalization.fit(features, drawLabels(features));
        }
        for (int step = 0; step < trainingSteps; step++) {
            INDArray[] features = normalized(draw(inputs, TRAINING_BATCH));
            network.fit(features, drawLabels(features));
        }
    }

    /** A few steps alone would leave all biases near 0 and all gains near 1, and so alike. */
    private void disturbParameters() {
        INDArray parameters = network.model().params();
        if (parameters != null) {
            parameters.addi(Tensors.uniform(Tensors.shape(parameters), random, -0.2, 0.2));
        }
    }

    private INDArray[] drawLabels(INDArray[] features) {
        return Arrays.stream(network.output(features, null))
            .map(labelsLike)
            .toArray(INDArray[] ::new);
    }

    private INDArray[] draw(List<Input> described, int batch) {
        return described.stream().map(input -> input.draw(batch, random)).toArray(INDArray[] ::new);
    }

    private INDArray[] normalized(INDArray[] features) {
        return normalization == null ? features : normalization.transform(features);
    }

    private Map<String, INDArray> run(Network restored) {
        INDArray[] features = draw(inputs, masks == null ? BATCH : Tensors.shape(masks[0])[0]);
        INDArray[] outputs = restored.output(normalized(features), masks);
        requireSame(network.output(normalized(features), masks), outputs);
        if (normalization != null) {
            normalization.revertLabels(outputs);
        }
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        put(arrays, "input", features);
        if (masks != null) {
            put(arrays, "mask", masks);
        }
        put(arrays, "output", outputs);
        return arrays;
    }

    private Map<String, INDArray> stream(Network restored) {
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        for (int call = 0; call < calls.size(); call++) {
            INDArray[] features = draw(calls.get(call), BATCH);
            put(arrays, "call" + call + "_input", features);
            put(arrays, "call" + call + "_output", restored.rnnTimeStep(features));
        }
        return arrays;
    }

    /** Where DL4J loses a setting on the way through its own file, it is no judge of that file. */
    private static void requireSame(INDArray[] beforeSaving, INDArray[] afterLoading) {
        for (int i = 0; i < beforeSaving.length; i++) {
            if (!beforeSaving[i].equalsWithEps(afterLoading[i], 1e-5)) {
                throw new IllegalStateException(
                    "saving and loading changed output %d from %s to %s".formatted(
                        i, beforeSaving[i], afterLoading[i]));
            }
        }
    }

    private static void put(Map<String, INDArray> arrays, String prefix, INDArray[] values) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == null) {
                continue;
            }
            if (!Arrays.stream(Tensors.elements(values[i])).allMatch(Double::isFinite)) {
                throw new IllegalStateException(prefix + i + " is not finite");
            }
            arrays.put(prefix + i, values[i]);
        }
    }
}
