import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.layers.CnnLossLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.RnnLossLayer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Builds a graph whose branches all read one input, and each give an output of their own. */
final class Branches {
    /** An input, and a layer that passes a result with the same order of axes on. */
    record Layout(Input input, Supplier<Layer> loss) {
        static Layout pictures(int channels, int height, int width) {
            return new Layout(Input.pictures(channels, height, width), Branches::pictureLoss);
        }

        static Layout sequences(int features, int steps) {
            return new Layout(Input.sequences(features, steps), Branches::sequenceLoss);
        }
    }

    private final Graph graph = new Graph();
    private final Layout layout;
    private String source;

    Branches(Layout layout) {
        this.layout = layout;
        source = graph.input("x", layout.input());
    }

    static Layer pictureLoss() {
        return new CnnLossLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY).build();
    }

    static Layer sequenceLoss() {
        return new RnnLossLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY).build();
    }

    /**
     * Puts a layer before the branches that follow. DL4J cannot train a graph without parameters.
     */
    Branches after(Layer stem) {
        source = graph.layers("stem", source, stem);
        return this;
    }

    Branches add(String name, Layer... layers) {
        graph.output(name, graph.layers(name + "_layer", source, layers), layout.loss().get());
        return this;
    }

    /** For a branch that brings its own output layer. */
    Branches addWhole(String name, Layer... layers) {
        graph.output(name, source, layers);
        return this;
    }

    Trial trial() {
        return graph.trial();
    }
}
