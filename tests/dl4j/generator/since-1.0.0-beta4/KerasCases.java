import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;

/** The preprocessors that DL4J puts into models that it imports from Keras. */
final class KerasCases extends Layers {
    private static final String OLD_PACKAGE =
        "org.deeplearning4j.nn.modelimport.keras.preprocessors.";
    private static final String PACKAGE =
        Release.CURRENT.isAtLeast(Release.M2_1) ? "org.deeplearning4j.preprocessors." : OLD_PACKAGE;

    public static Fixture kerasFlatten() {
        return new Stack(Input.pictures(2, 3, 5))
            .add(convolution(3, 2, 2))
            .preprocess(create(OLD_PACKAGE + "TensorFlowCnnToFeedForwardPreProcessor", 2L, 4L, 3L))
            .add(regression(3))
            .trial();
    }

    public static Fixture kerasFlattenRnn() {
        return new Stack(Input.sequences(2, 5))
            .add(lstm(3))
            .preprocess(create(PACKAGE + "KerasFlattenRnnPreprocessor", 3L, 5L))
            .add(regression(3))
            .trial();
    }

    public static Fixture kerasReshape() {
        long[] from = {24};
        long[] to = {2, 3, 4};
        String name = PACKAGE + "ReshapePreprocessor";
        return new Stack(Input.of(null, 5))
            .add(new DenseLayer.Builder().nIn(5).nOut(24).build())
            .preprocess(Release.CURRENT.isAtLeast(Release.BETA6) ? create(name, from, to, false)
                                                                 : create(name, from, to))
            .add(new ConvolutionLayer.Builder(2, 2).nIn(2).nOut(3).build(), Branches.pictureLoss())
            .trial()
            .untrainedIn(Release.BETA4); // Once it has run, it saves a shape that it cannot load.
    }

    public static Fixture kerasPermute() {
        return new Stack(Input.sequences(2, 5))
            .add(lstm(3))
            .preprocess(create(PACKAGE + "PermutePreprocessor", sizes(2, 1)))
            .add(stepRegression(4))
            .trial();
    }

    private static InputPreProcessor create(String name, Object... arguments) {
        return Classes.create(InputPreProcessor.class, name, arguments);
    }
}
