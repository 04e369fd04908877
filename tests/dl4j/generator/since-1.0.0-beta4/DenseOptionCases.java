import java.util.LinkedHashMap;
import org.deeplearning4j.nn.conf.graph.FrozenVertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.EmbeddingLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.misc.ElementWiseMultiplicationLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.ocnn.OCNNOutputLayer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationELU;
import org.nd4j.linalg.activations.impl.ActivationGELU;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationRReLU;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.activations.impl.ActivationThresholdedReLU;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** What later releases added for plain vectors. */
final class DenseOptionCases extends Layers {
    public static Fixture denseOptions() {
        return new Stack(Input.vectors(5))
            .add(new DenseLayer.Builder().nOut(4).hasBias(false).build())
            .add(new ElementWiseMultiplicationLayer.Builder().nIn(4).nOut(4).build())
            .add(new OutputLayer.Builder(LossFunction.XENT)
                    .nOut(3)
                    .hasBias(false)
                    .activation(Activation.SIGMOID)
                    .build())
            .trial();
    }

    @Except(in = {Release.BETA6, Release.BETA7},
        because = "layer_norm refuses the shape of its own gain")
    public static Fixture layerNorm() {
        return new Stack(Input.vectors(5))
            .add(new DenseLayer.Builder().nOut(6).hasLayerNorm(true).build())
            .add(new DenseLayer.Builder().nOut(4).hasLayerNorm(true).hasBias(false).build())
            .add(regression(3))
            .trial();
    }

    public static Fixture embeddingWithBias() {
        return new Stack(Input.of(null, 1).indicesBelow(7))
            .add(new EmbeddingLayer.Builder().nIn(7).nOut(4).hasBias(true).build(), loss())
            .trial();
    }

    public static Fixture activationOptions() {
        var byName = new LinkedHashMap<String, IActivation>();
        byName.put("elu", new ActivationELU(0.4));
        byName.put("leaky_relu", new ActivationLReLU(0.3));
        byName.put("rrelu", new ActivationRReLU(0.2, 0.5));
        byName.put("thresholded_relu", new ActivationThresholdedReLU(2.5));
        byName.put("precise_gelu", new ActivationGELU(true));
        return DenseCases.activations(byName);
    }

    public static Fixture frozen() {
        return new Stack(Input.pictures(2, 3, 4))
            .add(new FrozenLayer(convolution(3, 2, 2)), new FrozenLayer(batchNorm()), dense(5))
            .add(new FrozenLayerWithBackprop(dense(4)), regression(3))
            .trial();
    }

    public static Fixture frozenVertex() {
        var graph = new Graph();
        String x = graph.input("x", Input.vectors(4));
        String frozen = graph.layers("frozen", x, new FrozenLayer(dense(3)));
        graph.output("y", graph.vertex("merged", new FrozenVertex(new MergeVertex()), frozen, x),
            regression(3));
        return graph.trial();
    }

    public static Fixture oneClass() {
        return new Stack(Input.vectors(5))
            .add(dense(4),
                new OCNNOutputLayer.Builder()
                    .hiddenLayerSize(3)
                    .activation(new ActivationSigmoid())
                    .initialRValue(0.1)
                    .nu(0.1)
                    .build())
            .trial();
    }
}
