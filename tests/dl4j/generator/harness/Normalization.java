import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.MultiDataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.Normalizer;

/** What the normalisers of one input and those of several both do, but share no interface for. */
interface Normalization {
    Normalizer<?> normalizer();

    void fit(INDArray[] features, INDArray[] labels);

    INDArray[] transform(INDArray[] features);

    /** In place, and only if the normaliser has label statistics. */
    void revertLabels(INDArray[] outputs);

    record Single(DataNormalization normalizer) implements Normalization {
        @Override
        public void fit(INDArray[] features, INDArray[] labels) {
            normalizer.fit(new DataSet(features[0], labels[0]));
        }

        @Override
        public INDArray[] transform(INDArray[] features) {
            INDArray[] copies = Tensors.copies(features);
            normalizer.transform(copies[0]);
            return copies;
        }

        @Override
        public void revertLabels(INDArray[] outputs) {
            if (normalizer.isFitLabel()) {
                normalizer.revertLabels(outputs[0]);
            }
        }
    }

    record Multiple(MultiDataNormalization normalizer) implements Normalization {
        @Override
        public void fit(INDArray[] features, INDArray[] labels) {
            normalizer.fit(new MultiDataSet(features, labels));
        }

        @Override
        public INDArray[] transform(INDArray[] features) {
            // It insists on labels, if it has their statistics.
            var data = new MultiDataSet(Tensors.copies(features), Tensors.copies(features));
            normalizer.preProcess(data);
            return data.getFeatures();
        }

        @Override
        public void revertLabels(INDArray[] outputs) {
            normalizer.revertLabels(outputs);
        }
    }
}
