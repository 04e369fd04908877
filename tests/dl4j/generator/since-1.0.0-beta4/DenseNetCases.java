import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Nesterovs;

/** DenseNets, set up and trained as those that people have stored. */
final class DenseNetCases extends Layers {
    private static final int GROWTH = 3;

    public static Fixture densenetSwish() {
        return densenet(
            defaults().weightDecay(1e-3).updater(new Nesterovs(0.02, 0.9)), Activation.SWISH);
    }

    public static Fixture densenetLeakyRelu() {
        return densenet(defaults().l2(1e-4).updater(new Adam(0.01)), Activation.LEAKYRELU);
    }

    private static Trial densenet(NeuralNetConfiguration.Builder defaults, Activation activation) {
        defaults.activation(activation)
            .weightInit(WeightInit.RELU)
            .convolutionMode(ConvolutionMode.Same);
        var graph = new Graph(defaults);
        String x = graph.layers("stem",
            graph.input("input", Input.pictures(3, 14, 11).between(0, 1)),
            new ConvolutionLayer.Builder(3, 3).stride(2, 2).nOut(4).build(),
            new BatchNormalization(),
            new SubsamplingLayer.Builder(SubsamplingLayer.PoolingType.MAX, sizes(3, 3), sizes(1, 1))
                .build());
        x = denseBlock(graph, "block1", x, activation);
        x = graph.layers("transition", x, batchNorm(), convolution(4, 1, 1),
            new SubsamplingLayer.Builder(SubsamplingLayer.PoolingType.AVG, sizes(2, 2), sizes(2, 2))
                .build());
        x = denseBlock(graph, "block2", x, activation);
        graph.output("output", x, batchNorm(), new ActivationLayer(activation),
            globalPooling(PoolingType.AVG), classifier(5));
        return graph.trial().withLabels(DenseNetCases::oneHot);
    }

    private static String denseBlock(Graph graph, String block, String x, Activation activation) {
        for (int i = 0; i < 2; i++) {
            String name = block + "_" + i;
            Layer bottleneck = new ConvolutionLayer.Builder(1, 1)
                                   .nOut(4)
                                   .hasBias(false)
                                   .activation(Activation.IDENTITY)
                                   .build();
            String grown = graph.layers(name, x, batchNorm(), new ActivationLayer(activation),
                bottleneck, batchNorm(), convolution(GROWTH, 3, 3));
            x = graph.vertex(name + "_merge", new MergeVertex(), x, grown);
        }
        return x;
    }

    private static INDArray oneHot(INDArray output) {
        int[] shape = Tensors.shape(output);
        return Tensors.generate(shape, i -> i % shape[1] == i / shape[1] % shape[1] ? 1 : 0);
    }
}
