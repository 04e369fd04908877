import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.GraphVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.graph.ComputationGraph;

/** Builds a ComputationGraph. Each method returns the name by which others can read its result. */
final class Graph {
    private final ComputationGraphConfiguration.GraphBuilder builder;
    private final List<Input> inputs = new ArrayList<>();
    private final List<String> outputs = new ArrayList<>();

    Graph() {
        this(Layers.defaults());
    }

    Graph(NeuralNetConfiguration.Builder defaults) {
        builder = defaults.graphBuilder();
    }

    String input(String name, Input input) {
        builder.addInputs(name);
        inputs.add(input);
        return name;
    }

    /** Chains the layers, and gives the name to the last. */
    String layers(String name, String source, Layer... layers) {
        for (int i = 0; i < layers.length; i++) {
            String layerName = i == layers.length - 1 ? name : name + "_" + i;
            builder.addLayer(layerName, layers[i], source);
            source = layerName;
        }
        return name;
    }

    String vertex(String name, GraphVertex vertex, String... sources) {
        builder.addVertex(name, vertex, sources);
        return name;
    }

    void output(String name, String source, Layer... layers) {
        outputs.add(layers(name, source, layers));
    }

    /** Makes an output of the vertex, through a layer that gives it a loss to train by. */
    void output(String name, GraphVertex vertex, Layer loss, String... sources) {
        output(name, vertex(name + "_vertex", vertex, sources), loss);
    }

    Trial trial() {
        builder.setOutputs(outputs.toArray(String[] ::new));
        if (inputs.get(0).type() != null) {
            builder.setInputTypes(inputs.stream().map(Input::type).toArray(InputType[] ::new));
        }
        var model = new ComputationGraph(builder.build());
        model.init();
        return new Trial(new Network.OfVertices(model), inputs);
    }
}
