import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.AutoEncoder;
import org.deeplearning4j.nn.conf.layers.CenterLossOutputLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.conf.layers.EmbeddingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.conf.layers.variational.BernoulliReconstructionDistribution;
import org.deeplearning4j.nn.conf.layers.variational.CompositeReconstructionDistribution;
import org.deeplearning4j.nn.conf.layers.variational.ExponentialReconstructionDistribution;
import org.deeplearning4j.nn.conf.layers.variational.GaussianReconstructionDistribution;
import org.deeplearning4j.nn.conf.layers.variational.VariationalAutoencoder;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Layers over plain vectors. */
final class DenseCases extends Layers {
    public static Fixture dense() {
        return new Stack(Input.vectors(5))
            .add(new DenseLayer.Builder().nOut(7).dropOut(0.8).build())
            .add(batchNorm())
            .add(new ActivationLayer.Builder().activation(Activation.LEAKYRELU).build())
            .add(new DropoutLayer.Builder(0.7).build())
            .add(dense(4), classifier(3))
            .trial()
            .withUpdaterState();
    }

    public static Fixture embedding() {
        return new Stack(Input.of(null, 1).indicesBelow(7))
            .add(new EmbeddingLayer.Builder().nIn(7).nOut(4).build())
            .add(new LossLayer.Builder(LossFunction.MSE).activation(Activation.TANH).build())
            .trial();
    }

    public static Fixture autoencoders() {
        Layer variational = new VariationalAutoencoder.Builder()
                                .encoderLayerSizes(6, 3)
                                .decoderLayerSizes(2, 7)
                                .pzxActivationFunction(Activation.TANH)
                                .reconstructionDistribution(
                                    new GaussianReconstructionDistribution(Activation.IDENTITY))
                                .nOut(4)
                                .build();
        return new Stack(Input.vectors(5))
            .add(new AutoEncoder.Builder().nOut(4).corruptionLevel(0.2).build())
            .add(variational, regression(3))
            .trial();
    }

    /** The distribution decides only how many parameters there are to skip. */
    public static Fixture reconstructionDistributions() {
        var composite = new CompositeReconstructionDistribution.Builder()
                            .addDistribution(2, new GaussianReconstructionDistribution())
                            .addDistribution(3, new BernoulliReconstructionDistribution())
                            .build();
        return new Stack(Input.vectors(5))
            .add(variational(4).reconstructionDistribution(composite).build())
            .add(variational(3)
                    .reconstructionDistribution(new BernoulliReconstructionDistribution())
                    .build())
            .add(variational(5)
                    .reconstructionDistribution(new ExponentialReconstructionDistribution())
                    .build())
            .add(variational(4).lossFunction(Activation.IDENTITY, LossFunction.MSE).build())
            .add(regression(3))
            .trial();
    }

    @Except(in = Release.V0_9_1, because = "it does not find the class when it loads the file")
    public static Fixture centerLoss() {
        var graph = new Graph();
        String hidden = graph.layers("hidden", graph.input("x", Input.vectors(5)), dense(4));
        Layer centerLoss = new CenterLossOutputLayer.Builder(LossFunction.MCXENT)
                               .activation(Activation.SOFTMAX)
                               .nOut(3)
                               .build();
        graph.output("center_loss", hidden, centerLoss);
        graph.output("after_centers", hidden, dense(3), regression(2));
        return graph.trial();
    }

    public static Fixture activations() {
        var byName = new LinkedHashMap<String, IActivation>();
        for (Activation activation : Activation.values()) {
            byName.put(
                activation.name().toLowerCase(Locale.ROOT), activation.getActivationFunction());
        }
        return activations(byName);
    }

    /** The inputs are wide enough to reach every bend, such as ReLU6's. */
    static Trial activations(Map<String, IActivation> byName) {
        var graph = new Graph();
        String x = graph.input("x", Input.vectors(16).between(-7, 8));
        graph.output("trained", x, regression(2));
        byName.forEach((name, activation) -> {
            // At inference, the layer writes over its input.
            String copy = graph.vertex(name + "_copy", new ScaleVertex(1), x);
            graph.output(
                name, copy, new ActivationLayer.Builder().activation(activation).build(), loss());
        });
        return graph.trial();
    }

    private static VariationalAutoencoder.Builder variational(int width) {
        return new VariationalAutoencoder.Builder().encoderLayerSizes(4).decoderLayerSizes(2).nOut(
            width);
    }
}
