import java.util.LinkedHashMap;
import java.util.List;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.Deconvolution3D;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling3D;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationReLU;

/** The layers and options that came last. */
final class LateCases extends Layers {
    public static Fixture deconv3d() {
        return deconv3d(VolumeCases.NCDHW);
    }

    public static Fixture deconv3dNdhwc() {
        return deconv3d(VolumeCases.NDHWC);
    }

    public static Fixture upsampling3dNdhwc() {
        return new Branches(VolumeCases.volumes(VolumeCases.NDHWC, 3, 2, 2, 3))
            .after(VolumeCases.convolution3d(VolumeCases.NDHWC, 1, 1, 1).nOut(2).build())
            .add("upsampling",
                new Upsampling3D.Builder(VolumeCases.NDHWC, 1).size(sizes(1, 3, 2)).build())
            .trial();
    }

    public static Fixture averagePoolingDivisors() {
        var branches = new Branches(Branches.Layout.pictures(2, 5, 4)).after(convolution(2, 1, 1));
        for (boolean countsPadding : List.of(true, false)) {
            String name = countsPadding ? "with_padding" : "without_padding";
            branches.add(name, average(countsPadding).padding(1, 1).build());
            branches.add(name + "_same",
                average(countsPadding).convolutionMode(ConvolutionMode.Same).build());
        }
        return branches.trial();
    }

    public static Fixture reluOptions() {
        var byName = new LinkedHashMap<String, IActivation>();
        byName.put("max", new ActivationReLU(3.5, null, null));
        byName.put("threshold", new ActivationReLU(null, 1.5, null));
        byName.put("slope", new ActivationReLU(null, null, 0.2));
        byName.put("all", new ActivationReLU(4.5, 1.5, 0.2));
        return DenseCases.activations(byName);
    }

    private static SubsamplingLayer.Builder average(boolean countsPadding) {
        return SpatialCases.pooling(PoolingType.AVG, 3, 2)
            .stride(2, 3)
            .avgPoolIncludePadInDivisor(countsPadding);
    }

    private static Trial deconv3d(Convolution3D.DataFormat format) {
        return new Branches(VolumeCases.volumes(format, 3, 2, 2, 3))
            .add("truncate",
                new Deconvolution3D.Builder()
                    .dataFormat(format)
                    .kernelSize(1, 2, 3)
                    .stride(2, 1, 1)
                    .padding(0, 0, 1)
                    .nOut(2)
                    .build())
            .add("same",
                new Deconvolution3D.Builder()
                    .dataFormat(format)
                    .kernelSize(2, 3, 1)
                    .stride(1, 2, 1)
                    .convolutionMode(ConvolutionMode.Same)
                    .hasBias(false)
                    .nOut(2)
                    .build())
            .trial();
    }
}
