import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.ImagePreProcessingScaler;
import org.nd4j.linalg.dataset.api.preprocessor.MultiDataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.MultiNormalizerHybrid;
import org.nd4j.linalg.dataset.api.preprocessor.MultiNormalizerMinMaxScaler;
import org.nd4j.linalg.dataset.api.preprocessor.MultiNormalizerStandardize;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerMinMaxScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;

/** Each normaliser that a file can store. No release can store VGG16ImagePreProcessor. */
final class NormalizerCases extends Layers {
    private static final Input VECTORS = Input.vectors(5).between(3, 11);
    private static final Input PIXELS = Input.pictures(3, 2, 4).indicesBelow(256);

    public static Fixture standardizeNormalized() {
        return ofVectors(new NormalizerStandardize());
    }

    public static Fixture standardizeLabelsNormalized() {
        return ofVectors(withLabels(new NormalizerStandardize()));
    }

    public static Fixture standardizePicturesNormalized() {
        return ofPictures(new NormalizerStandardize());
    }

    public static Fixture standardizeSequencesNormalized() {
        return new Stack(Input.sequences(4, 5).between(-9, 2))
            .add(lstm(2), stepRegression(3))
            .trial()
            .with(new Normalization.Single(withLabels(new NormalizerStandardize())));
    }

    public static Fixture minMaxNormalized() {
        return ofVectors(new NormalizerMinMaxScaler());
    }

    public static Fixture minMaxLabelsNormalized() {
        return ofVectors(withLabels(new NormalizerMinMaxScaler(-0.5, 2)));
    }

    @Except(in = Release.V0_9_1, because = "it cannot store this normaliser")
    public static Fixture imageScalerNormalized() {
        return ofPictures(new ImagePreProcessingScaler(-1, 0.5));
    }

    public static Fixture multiStandardizeNormalized() {
        return ofTwoInputs(new MultiNormalizerStandardize());
    }

    public static Fixture multiStandardizeLabelsNormalized() {
        var normalizer = new MultiNormalizerStandardize();
        normalizer.fitLabel(true);
        return ofTwoInputs(normalizer);
    }

    public static Fixture multiMinMaxNormalized() {
        return ofTwoInputs(new MultiNormalizerMinMaxScaler());
    }

    public static Fixture multiMinMaxLabelsNormalized() {
        var normalizer = new MultiNormalizerMinMaxScaler(-2, 1);
        normalizer.fitLabel(true);
        return ofTwoInputs(normalizer);
    }

    public static Fixture multiHybridNormalized() {
        return ofTwoInputs(new MultiNormalizerHybrid()
                .standardizeAllInputs()
                .minMaxScaleInput(1, -1, 2)
                .standardizeOutput(1));
    }

    private static DataNormalization withLabels(DataNormalization normalizer) {
        normalizer.fitLabel(true);
        return normalizer;
    }

    private static Trial ofVectors(DataNormalization normalizer) {
        return new Stack(VECTORS)
            .add(regression(3))
            .trial()
            .with(new Normalization.Single(normalizer));
    }

    private static Trial ofPictures(DataNormalization normalizer) {
        return new Stack(PIXELS)
            .add(regression(4))
            .trial()
            .with(new Normalization.Single(normalizer));
    }

    /** Each output has its input's shape, so that inputs can stand in for labels. */
    private static Trial ofTwoInputs(MultiDataNormalization normalizer) {
        var graph = new Graph();
        String x = graph.input("x", VECTORS);
        String y = graph.input("y", Input.vectors(3).between(-20, -5));
        String both = graph.vertex("both", new MergeVertex(), x, y);
        graph.output("first", both, regression(5));
        graph.output("second", both, regression(3));
        return graph.trial().with(new Normalization.Multiple(normalizer));
    }
}
