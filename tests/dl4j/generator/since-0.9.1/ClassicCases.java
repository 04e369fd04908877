import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.ZeroPaddingLayer;

/** Convolutional networks of the layers that every release has. */
final class ClassicCases extends Layers {
    /** Its input is flat, as MNIST's is. */
    public static Fixture lenet() {
        return lenet(defaults(), Input.of(InputType.convolutionalFlat(9, 8, 2), 2 * 9 * 8));
    }

    static Trial lenet(NeuralNetConfiguration.Builder defaults, Input input) {
        return new Stack(defaults, input)
            .add(
                new ConvolutionLayer.Builder(sizes(3, 2), sizes(1, 1), sizes(1, 0)).nOut(5).build())
            .add(batchNorm())
            .add(new SubsamplingLayer
                    .Builder(SubsamplingLayer.PoolingType.MAX, sizes(3, 2), sizes(2, 1))
                    .build())
            .add(new LocalResponseNormalization.Builder().k(1.5).n(3).alpha(0.3).beta(0.6).build())
            .add(new ConvolutionLayer.Builder(sizes(2, 3), sizes(1, 2))
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(3)
                    .build())
            .add(new ZeroPaddingLayer.Builder(0, 1, 2, 0).build())
            .add(new SubsamplingLayer
                    .Builder(SubsamplingLayer.PoolingType.AVG, sizes(3, 2), sizes(2, 3))
                    .build())
            .add(dense(4), classifier(3))
            .trial();
    }

    public static Fixture batchNormVariants() {
        var graph = new Graph();
        String x = graph.input("x", Input.pictures(2, 3, 4));
        String features = graph.layers("features", x, convolution(3, 2, 2));
        graph.output("default", features, new BatchNormalization.Builder().build(), regression(4));
        graph.output("large_epsilon", features,
            new BatchNormalization.Builder().eps(0.3).decay(0.5).build(), regression(4));
        graph.output("of_vectors", features, dense(3), batchNorm(), loss());
        return graph.trial();
    }

    public static Fixture batchNormLocked() {
        return new Stack(Input.pictures(2, 3, 4))
            .add(convolution(3, 2, 2))
            .add(new BatchNormalization.Builder().lockGammaBeta(true).gamma(1.5).beta(0.25).build())
            .add(dense(5))
            .add(
                new BatchNormalization.Builder().lockGammaBeta(true).gamma(0.75).beta(-0.5).build())
            .add(regression(3))
            .trial();
    }

    public static Fixture globalPoolingOfPictures() {
        return globalPooling(Input.pictures(3, 4, 5), convolution(4, 1, 1));
    }

    public static Fixture globalPoolingOfSequences() {
        return globalPooling(Input.sequences(3, 5), lstm(4));
    }

    public static Fixture globalPoolingOfSequencesMasked() {
        return globalPooling(Input.sequences(5, Masks.STEPS), lstm(4)).withMasks(Masks.ofSteps());
    }

    static Trial globalPooling(Input input, Layer first) {
        var graph = new Graph();
        String features = graph.layers("features", graph.input("x", input), first);
        for (PoolingType type :
            List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.SUM, PoolingType.PNORM)) {
            graph.output(
                type.name().toLowerCase(Locale.ROOT), features, globalPooling(type), loss());
        }
        return graph.trial();
    }
}
