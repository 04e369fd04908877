import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;

/** SimpleRnn, and the layers that wrap a recurrent one. */
final class RecurrentWrapperCases extends Layers {
    private static final Branches.Layout SEQUENCES = Branches.Layout.sequences(4, Masks.STEPS);

    public static Fixture simpleRnn() {
        return simpleRnn(SEQUENCES.input());
    }

    public static Fixture simpleRnnMasked() {
        return simpleRnn(SEQUENCES.input()).withMasks(Masks.ofSteps());
    }

    public static Fixture simpleRnnStream() {
        return simpleRnn(SEQUENCES.input())
            .streaming(Input.sequences(4, 2), Input.sequences(4, 1), Input.sequences(4, 3));
    }

    @Except(
        in = {Release.BETA6, Release.BETA7, Release.M2_1}, because = "the gain has the wrong shape")
    public static Fixture simpleRnnLayerNorm() {
        var normalized = new SimpleRnn.Builder();
        normalized.setHasLayerNorm(true);
        return new Stack(SEQUENCES.input())
            .add(normalized.nOut(5).build(), stepRegression(2))
            .trial();
    }

    public static Fixture bidirectional() {
        return bidirectional(SEQUENCES);
    }

    public static Fixture bidirectionalMasked() {
        return bidirectional(SEQUENCES).withMasks(Masks.ofSteps());
    }

    public static Fixture lastTimeStep() {
        return lastTimeStep(SEQUENCES);
    }

    public static Fixture lastTimeStepMasked() {
        return lastTimeStep(SEQUENCES).withMasks(Masks.ofSteps());
    }

    /** Each step is 0 or 1 in both of its features, so about a quarter of them are masked. */
    public static Fixture maskZero() {
        return maskZero(
            new Branches.Layout(Input.sequences(2, 7).indicesBelow(2), Branches::sequenceLoss));
    }

    @Except(
        in = {Release.BETA4, Release.BETA6}, because = "LastTimeStep finds whole sequences masked")
    public static Fixture maskZeroLastTimeStep() {
        return new Stack(Input.sequences(2, 7).indicesBelow(2))
            .add(new LastTimeStep(new MaskZeroLayer(lstm(3), 0)), regression(2))
            .trial();
    }

    static Trial simpleRnn(Input input) {
        return new Stack(input).add(simple(3), simple(5), stepRegression(2)).trial();
    }

    static Trial bidirectional(Branches.Layout layout) {
        return new Branches(layout)
            .add("concat", new Bidirectional(Bidirectional.Mode.CONCAT, lstm(2)))
            .add("add", new Bidirectional(Bidirectional.Mode.ADD, RecurrentCases.graves(2)))
            .add("mul", new Bidirectional(Bidirectional.Mode.MUL, simple(2)))
            .add("average", new Bidirectional(Bidirectional.Mode.AVERAGE, simple(3)))
            .trial();
    }

    static Trial lastTimeStep(Branches.Layout layout) {
        return new Branches(layout)
            .addWhole("of_lstm", new LastTimeStep(lstm(3)), loss())
            .addWhole("of_bidirectional", new LastTimeStep(new Bidirectional(simple(2))), loss())
            .trial();
    }

    static Trial maskZero(Branches.Layout layout) {
        return new Branches(layout)
            .add("zeros", new MaskZeroLayer(lstm(3), 0))
            .add("ones", new MaskZeroLayer(simple(3), 1))
            .trial();
    }

    private static Layer simple(int width) {
        return new SimpleRnn.Builder().nOut(width).build();
    }
}
