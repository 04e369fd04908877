import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * Short names for the layers that many cases use. Classes of cases extend it, to have them in
 * scope.
 */
class Layers {
    /** Every layer stores this activation, including those that must not apply it. */
    static NeuralNetConfiguration.Builder defaults() {
        return new NeuralNetConfiguration.Builder()
            .seed(1)
            .weightInit(WeightInit.XAVIER)
            .activation(Activation.SOFTSIGN)
            .updater(new Adam(0.01, 0.9, 0.999, 1e-8));
    }

    static int[] sizes(int... sizes) {
        return sizes;
    }

    static Layer dense(int width) {
        return new DenseLayer.Builder().nOut(width).build();
    }

    static Layer convolution(int channels, int height, int width) {
        return new ConvolutionLayer.Builder(height, width).nOut(channels).build();
    }

    static Layer batchNorm() {
        return new BatchNormalization.Builder().decay(0.7).eps(0.01).build();
    }

    static Layer lstm(int width) {
        return new LSTM.Builder().nOut(width).activation(Activation.TANH).build();
    }

    static Layer globalPooling(PoolingType type) {
        return new GlobalPoolingLayer.Builder(type).pnorm(3).build();
    }

    static Layer regression(int width) {
        return new OutputLayer.Builder(LossFunction.MSE)
            .nOut(width)
            .activation(Activation.IDENTITY)
            .build();
    }

    static Layer classifier(int classes) {
        return new OutputLayer.Builder(LossFunction.MCXENT)
            .nOut(classes)
            .activation(Activation.SOFTMAX)
            .build();
    }

    static Layer stepRegression(int width) {
        return new RnnOutputLayer.Builder(LossFunction.MSE)
            .nOut(width)
            .activation(Activation.IDENTITY)
            .build();
    }

    static Layer stepClassifier(int classes) {
        return new RnnOutputLayer.Builder(LossFunction.MCXENT)
            .nOut(classes)
            .activation(Activation.SOFTMAX)
            .build();
    }

    /** Passes its input on. */
    static Layer loss() {
        return new LossLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY).build();
    }
}
