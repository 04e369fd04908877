import java.io.File;
import java.io.IOException;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What MultiLayerNetwork and ComputationGraph both do, but share no interface for. */
interface Network {
    Model model();

    void fit(INDArray[] inputs, INDArray[] labels);

    /** The masks may be null, and so may any one of them. */
    INDArray[] output(INDArray[] inputs, INDArray[] masks);

    INDArray[] rnnTimeStep(INDArray[] inputs);

    /** Loads a network of the same kind. */
    Network restore(File file) throws IOException;

    record OfLayers(MultiLayerNetwork model) implements Network {
        @Override
        public void fit(INDArray[] inputs, INDArray[] labels) {
            model.fit(inputs[0], labels[0]);
        }

        @Override
        public INDArray[] output(INDArray[] inputs, INDArray[] masks) {
            INDArray mask = masks == null ? null : masks[0];
            return Tensors.copies(model.output(inputs[0].dup(), false, mask, null));
        }

        @Override
        public INDArray[] rnnTimeStep(INDArray[] inputs) {
            return Tensors.copies(model.rnnTimeStep(inputs[0].dup()));
        }

        @Override
        public Network restore(File file) throws IOException {
            return new OfLayers(ModelSerializer.restoreMultiLayerNetwork(file, false));
        }
    }

    record OfVertices(ComputationGraph model) implements Network {
        @Override
        public void fit(INDArray[] inputs, INDArray[] labels) {
            model.fit(inputs, labels);
            // It would go on taking the size of the batch from these labels.
            model.clear();
        }

        @Override
        public INDArray[] output(INDArray[] inputs, INDArray[] masks) {
            if (masks != null) {
                model.setLayerMaskArrays(masks, null);
            }
            return Tensors.copies(model.output(false, Tensors.copies(inputs)));
        }

        @Override
        public INDArray[] rnnTimeStep(INDArray[] inputs) {
            return Tensors.copies(model.rnnTimeStep(Tensors.copies(inputs)));
        }

        @Override
        public Network restore(File file) throws IOException {
            return new OfVertices(ModelSerializer.restoreComputationGraph(file, false));
        }
    }
}
