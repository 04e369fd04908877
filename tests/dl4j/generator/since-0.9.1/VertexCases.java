import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.graph.L2NormalizeVertex;
import org.deeplearning4j.nn.conf.graph.L2Vertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.PoolHelperVertex;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.graph.ReshapeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.graph.ShiftVertex;
import org.deeplearning4j.nn.conf.graph.StackVertex;
import org.deeplearning4j.nn.conf.graph.SubsetVertex;
import org.deeplearning4j.nn.conf.graph.UnstackVertex;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToCnnPreProcessor;

/** The vertices of a graph that are not layers, and the order of a graph's parameters. */
final class VertexCases extends Layers {
    public static Fixture verticesOfVectors() {
        var graph = new Graph();
        String a = graph.layers("a", graph.input("x", Input.vectors(3)), dense(5));
        String b = graph.layers("b", graph.input("y", Input.vectors(4)), dense(5));
        String c = graph.layers("c", a, dense(5));
        addVertices(graph, Layers::loss, a, b, c);
        graph.output("distance", new L2Vertex(), loss(), a, b);
        return graph.trial();
    }

    /** Adds those that take any rank, for three tensors of one shape with at least 3 channels. */
    static void addVertices(Graph graph, Supplier<Layer> loss, String a, String b, String c) {
        for (ElementWiseVertex.Op op : ElementWiseVertex.Op.values()) {
            String[] sources =
                op == ElementWiseVertex.Op.Subtract ? new String[] {b, a} : new String[] {a, b, c};
            graph.output(
                op.name().toLowerCase(Locale.ROOT), new ElementWiseVertex(op), loss.get(), sources);
        }
        graph.output("merge", new MergeVertex(), loss.get(), c, a);
        graph.output("subset", new SubsetVertex(1, 2), loss.get(), a);
        graph.output("scale", new ScaleVertex(-1.7), loss.get(), b);
        // 0.9.1 does not find this class when it loads the file.
        if (Release.CURRENT != Release.V0_9_1) {
            graph.output("shift", new ShiftVertex(0.3), loss.get(), b);
        }
        graph.output("normalize", new L2NormalizeVertex(), loss.get(), c);
        String stack = graph.vertex("stack", new StackVertex(), a, b, c);
        graph.output("unstack", new UnstackVertex(1, 3), loss.get(), stack);
    }

    @Except(in = Release.V0_9_1, because = "ReshapeVertex gives no type for its result")
    public static Fixture reshapeVertices() {
        var graph = new Graph();
        String flat = graph.layers("flat", graph.input("x", Input.vectors(3)), dense(24));
        String picture = graph.vertex("picture", new ReshapeVertex(-1, 2, 3, 4), flat);
        graph.output("reshape", picture, convolution(2, 2, 3), regression(3));
        String unflattened = graph.vertex(
            "unflattened", new PreprocessorVertex(new FeedForwardToCnnPreProcessor(4, 3, 2)), flat);
        graph.output("preprocessor", unflattened, convolution(2, 2, 3), regression(3));
        return graph.trial();
    }

    /** DL4J cannot pass a gradient back through this vertex. */
    @Except(in = Release.V0_9_1, because = "it does not find the class when it loads the file")
    public static Fixture poolHelper() {
        var graph = new Graph();
        String x = graph.input("x", Input.pictures(2, 4, 5));
        String trimmed = graph.vertex(
            "trimmed", new PoolHelperVertex(), graph.layers("features", x, convolution(3, 1, 1)));
        graph.output("pooled", trimmed, globalPooling(PoolingType.SUM), loss());
        return graph.trial().untrained();
    }

    /**
     * Old files do not store the order of the parameters, which follows a HashSet's. These layers
     * all have one size, so a wrong order shows only in the results.
     */
    public static Fixture parameterOrder() {
        var random = new Random(2);
        var graph = new Graph();
        List<String> names = new ArrayList<>(List.of(graph.input("x", Input.vectors(3))));
        for (int i = 0; i < 40; i++) {
            String source = names.get(random.nextInt(Math.min(names.size(), 1 + i / 8)));
            names.add(graph.layers("layer" + (i * 7 % 40), source, dense(3)));
        }
        graph.output("all", new MergeVertex(), loss(), names.toArray(String[] ::new));
        return graph.trial();
    }
}
