import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;

/** One-dimensional convolution, whose weights changed their order between releases. */
final class TemporalCases extends Layers {
    public static Fixture conv1d() {
        return new Stack(Input.sequences(3, 11))
            .add(new Convolution1DLayer.Builder(4, 1, 1).nOut(5).build())
            .add(new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.MAX, 2, 2).build())
            .add(new Convolution1DLayer.Builder(2, 1)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(4)
                    .build())
            .add(stepRegression(3))
            .trial();
    }
}
