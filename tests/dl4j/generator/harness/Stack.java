import java.util.List;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** Builds a MultiLayerNetwork. */
final class Stack {
    private final NeuralNetConfiguration.ListBuilder list;
    private final Input input;
    private int count;

    Stack(Input input) {
        this(Layers.defaults(), input);
    }

    Stack(NeuralNetConfiguration.Builder defaults, Input input) {
        this.list = defaults.list();
        this.input = input;
    }

    Stack add(Layer... layers) {
        for (Layer layer : layers) {
            list.layer(count++, layer);
        }
        return this;
    }

    /** Applies it before the next layer. */
    Stack preprocess(InputPreProcessor preprocessor) {
        list.inputPreProcessor(count, preprocessor);
        return this;
    }

    Trial trial() {
        if (input.type() != null) {
            list.setInputType(input.type());
        }
        var model = new MultiLayerNetwork(list.build());
        model.init();
        return new Trial(new Network.OfLayers(model), List.of(input));
    }
}
