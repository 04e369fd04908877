import java.util.List;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.CnnToRnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.ComposableInputPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToCnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToRnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.RnnToCnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.RnnToFeedForwardPreProcessor;

/** Preprocessors, which change the rank between two layers. */
final class PreprocessorCases extends Layers {
    public static Fixture video() {
        return video(Input.sequences(2 * 3 * 4, Masks.STEPS));
    }

    public static Fixture videoMasked() {
        return video(Input.sequences(2 * 3 * 4, Masks.STEPS)).withMasks(Masks.ofSteps());
    }

    public static Fixture videoStream() {
        return video(Input.sequences(2 * 3 * 4, 3))
            .streaming(Input.sequences(2 * 3 * 4, 2), Input.sequences(2 * 3 * 4, 1));
    }

    private static Trial video(Input frames) {
        return new Stack(frames)
            .preprocess(new RnnToCnnPreProcessor(3, 4, 2))
            .add(convolution(3, 2, 2))
            .preprocess(new CnnToRnnPreProcessor(2, 3, 3))
            .add(lstm(2))
            .preprocess(new RnnToFeedForwardPreProcessor())
            .add(dense(4), batchNorm())
            .preprocess(new FeedForwardToRnnPreProcessor())
            .add(stepRegression(3))
            .trial();
    }

    /** Even at inference, these take their statistics from the batch. */
    @Except(in = {Release.BETA2, Release.BETA4, Release.BETA6, Release.BETA7, Release.M1_1,
                Release.M2_1},
        because = "the classes were removed")
    public static Fixture batchStatistics() {
        var graph = new Graph();
        String x = graph.input("x", Input.vectors(4));
        for (String name : List.of("ZeroMeanPrePreProcessor", "UnitVarianceProcessor",
                 "ZeroMeanAndUnitVariancePreProcessor")) {
            String className = "org.deeplearning4j.nn.conf.preprocessor." + name;
            var vertex = new PreprocessorVertex(Classes.create(InputPreProcessor.class, className));
            graph.output(name, vertex, regression(3), graph.layers(name + "_source", x, dense(5)));
        }
        return graph.trial();
    }

    public static Fixture composedPreprocessors() {
        var regroup = new ComposableInputPreProcessor(
            new CnnToFeedForwardPreProcessor(2, 3, 4), new FeedForwardToCnnPreProcessor(4, 2, 3));
        return new Stack(Input.pictures(2, 3, 4))
            .add(convolution(4, 2, 2))
            .preprocess(regroup)
            .add(convolution(2, 2, 1), regression(3))
            .trial();
    }
}
