import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.Layer;

/** Layers that look at one step at a time, or only back. */
final class CausalCases extends Layers {
    public static Fixture conv1dCausal() {
        return causal(Branches.Layout.sequences(3, 7));
    }

    public static Fixture timeDistributed() {
        return timeDistributed(Input.sequences(3, 5));
    }

    static Trial causal(Branches.Layout layout) {
        return new Branches(layout)
            .add("plain",
                new Convolution1DLayer.Builder(4, 1)
                    .convolutionMode(ConvolutionMode.Causal)
                    .nOut(2)
                    .build())
            .add("dilated",
                new Convolution1DLayer.Builder(2, 2)
                    .dilation(3)
                    .convolutionMode(ConvolutionMode.Causal)
                    .nOut(4)
                    .build())
            .trial();
    }

    static Trial timeDistributed(Input input) {
        String name = "org.deeplearning4j.nn.conf.layers.recurrent.TimeDistributed";
        int timeAxis = 2;
        Layer distributed = Release.CURRENT == Release.BETA6
            ? Classes.create(Layer.class, name, dense(2), timeAxis)
            : Classes.create(Layer.class, name, dense(2));
        return new Stack(input).add(lstm(4), distributed, stepRegression(3)).trial();
    }
}
