import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;

/** Restricted Boltzmann machines. */
final class BoltzmannCases extends Layers {
    private static final String RBM = "org.deeplearning4j.nn.conf.layers.RBM";

    @Except(in = {Release.BETA4, Release.BETA6, Release.BETA7, Release.M2_1},
        because = "the class was removed")
    public static Fixture boltzmannMachines() {
        var graph = new Graph();
        String x = graph.input("x", Input.vectors(5));
        for (String unit : List.of("BINARY", "IDENTITY", "RECTIFIED", "SOFTMAX")) {
            FeedForwardLayer.Builder<?> machine = Classes.create(FeedForwardLayer.Builder.class,
                RBM + "$Builder", Classes.constant(RBM + "$HiddenUnit", unit),
                Classes.constant(RBM + "$VisibleUnit", "BINARY"));
            machine.nOut(4);
            graph.output(unit.toLowerCase(Locale.ROOT), x, machine.build(), regression(3));
        }
        return graph.trial();
    }
}
