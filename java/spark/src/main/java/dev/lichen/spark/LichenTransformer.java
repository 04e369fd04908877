package dev.lichen.spark;

import dev.lichen.MemoryUse;
import dev.lichen.Model;
import dev.lichen.Session;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleArrayParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntArrayParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import scala.Function1;

/**
 * Scores columns with an ONNX, TensorFlow Lite or Deeplearning4j model.
 *
 * <pre>{@code
 * Dataset<Row> scored = new LichenTransformer()
 *                           .setModel("hdfs:///models/churn.onnx")
 *                           .setInputCols("features")
 *                           .setOutputCols("label", "probabilities")
 *                           .transform(customers);
 * }</pre>
 *
 * <p>The model is broadcast, and opened once in each executor. Saving the transformer, or a
 * pipeline that has it, saves the model too.
 */
public final class LichenTransformer extends Transformer implements MLWritable {
    private static final long serialVersionUID = 1;

    private final String uid;
    private final StringArrayParam inputCols;
    private final StringArrayParam inputNames;
    private final StringArrayParam outputCols;
    private final StringArrayParam outputNames;
    private final BooleanParam outputVectors;
    private final BooleanParam keepBatchAxis;
    private final IntParam batchSize;
    private final Param<String> handleInvalid;
    private final Param<String> device;
    private final BooleanParam normalize;
    private final Param<String> dl4jVersion;
    private final Param<String> picturePreset;
    private final IntArrayParam pictureSize;
    private final DoubleParam pictureScale;
    private final DoubleArrayParam pictureMean;
    private final DoubleArrayParam pictureDeviation;
    private final Param<String> pictureChannels;
    private final Param<String> pictureLayout;
    private ModelFiles files;

    /** One with no model yet. */
    public LichenTransformer() {
        this(Identifiable.randomUID("lichen"));
    }

    /** The same, with a given identifier. */
    public LichenTransformer(String uid) {
        this.uid = uid;
        inputCols = new StringArrayParam(this, "inputCols", "the columns that feed the model");
        inputNames = new StringArrayParam(
            this, "inputNames", "the input for each column; by default all, in the model's order");
        outputCols = new StringArrayParam(this, "outputCols", "the columns to add");
        outputNames = new StringArrayParam(this, "outputNames",
            "the output or intermediate value for each column; by default the first ones");
        outputVectors = new BooleanParam(
            this, "outputVectors", "whether arrays of floats are given as flat ML vectors");
        keepBatchAxis = new BooleanParam(this, "keepBatchAxis",
            "whether each row runs alone, and its outputs keep all their axes");
        batchSize = new IntParam(this, "batchSize",
            "the most rows in a run; 0 chooses by their size", ParamValidators.gtEq(0));
        handleInvalid = new Param<>(this, "handleInvalid",
            "what becomes of a malformed row: error, skip, or keep with null outputs",
            oneOf("error", "skip", "keep"));
        device = new Param<>(this, "device",
            "where executors run the model: cpu, auto, opencl or opencl:N",
            check(name -> name.matches("cpu|auto|opencl(:[0-9]+)?")));
        normalize = new BooleanParam(
            this, "normalize", "whether the normaliser in a Deeplearning4j file is applied");
        dl4jVersion = new Param<>(this, "dl4jVersion",
            "the release that saved a Deeplearning4j file, if a warning asks for it");
        picturePreset = new Param<>(this, "picturePreset",
            "how pictures become tensors: plain, imagenet or dl4j",
            oneOf("plain", "imagenet", "dl4j"));
        pictureSize = new IntArrayParam(this, "pictureSize",
            "the width and height, for an input that does not fix them",
            check(size -> size.length == 0 || (size.length == 2 && size[0] > 0 && size[1] > 0)));
        pictureScale = new DoubleParam(this, "pictureScale",
            "what samples of 0 to 255 are multiplied by; 0 leaves it to the preset");
        pictureMean = new DoubleArrayParam(
            this, "pictureMean", "what is then subtracted, for all channels or for each");
        pictureDeviation = new DoubleArrayParam(this, "pictureDeviation",
            "what the result is divided by, for all channels or for each");
        pictureChannels = new Param<>(this, "pictureChannels",
            "the channels of a picture's tensor: auto, grey, rgb, bgr, rgba or bgra",
            oneOf("auto", "grey", "rgb", "bgr", "rgba", "bgra"));
        pictureLayout = new Param<>(this, "pictureLayout",
            "whether channels come first or last: auto, nchw or nhwc",
            oneOf("auto", "nchw", "nhwc"));

        setDefault(inputCols, new String[0]);
        setDefault(inputNames, new String[0]);
        setDefault(outputCols, new String[0]);
        setDefault(outputNames, new String[0]);
        setDefault(outputVectors, false);
        setDefault(keepBatchAxis, false);
        setDefault(batchSize, 0);
        setDefault(handleInvalid, "error");
        setDefault(device, "cpu");
        setDefault(normalize, false);
        setDefault(dl4jVersion, "");
        setDefault(picturePreset, "plain");
        setDefault(pictureSize, new int[0]);
        setDefault(pictureScale, 0.0);
        setDefault(pictureMean, new double[0]);
        setDefault(pictureDeviation, new double[0]);
        setDefault(pictureChannels, "auto");
        setDefault(pictureLayout, "auto");
    }

    /** Loads a transformer that was saved by itself. */
    public static LichenTransformer load(String path) {
        return read().load(path);
    }

    /** What Spark loads a saved pipeline's stage with. */
    public static MLReader<LichenTransformer> read() {
        return new Reader();
    }

    /**
     * Reads a model now, with any external weights beside it, from a path on any of Hadoop's file
     * systems. Later changes to the files have no effect until this is called again.
     */
    public LichenTransformer setModel(String path) {
        try {
            files = ModelFiles.read(new Path(path), hadoop(SparkSession.active()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure.getMessage(), failure);
        }
        return this;
    }

    @Override
    public StructType transformSchema(StructType schema) {
        return files().layOut(new Settings(this, schema)).schema;
    }

    @Override
    public Dataset<Row> transform(Dataset<?> dataset) {
        SparkSession spark = dataset.sparkSession();
        Settings settings = new Settings(this, dataset.schema());
        StructType schema = files().layOut(settings).schema;
        long idleSeconds =
            Long.parseLong(spark.conf().get("spark.lichen.idleSeconds", "60").trim());
        ScorePartition score =
            new ScorePartition(files.broadcast(spark.sparkContext()), settings, idleSeconds);
        return TaskColumns.map(dataset, score, schema);
    }

    /**
     * Scores a sample on the driver, as one task would, and tells the native memory that this took.
     * An executor needs {@code modelBytes} once, and {@code sessionBytes} for each of its tasks.
     *
     * @param sample a full batch or more of the largest rows, and few enough to collect
     */
    public MemoryUse memoryUse(Dataset<?> sample) {
        Settings settings = new Settings(this, sample.schema());
        Layout layout = files().layOut(settings);
        int threads = sample.sparkSession().sparkContext().getConf().getInt("spark.task.cpus", 1);
        Iterator<Row> rows = sample.toDF().collectAsList().iterator();
        try (Model model = files.open(settings.options(threads));
            Session session = model.newSession()) {
            MemoryUse most = model.memoryUse();
            for (Iterator<Row> scored = new ScoredRows(rows, session, layout, settings);
                scored.hasNext(); scored.next()) {
                MemoryUse now = model.memoryUse();
                most = now.totalBytes() > most.totalBytes() ? now : most;
            }
            return most;
        }
    }

    @Override
    public LichenTransformer copy(ParamMap extra) {
        LichenTransformer copy = copyValues(new LichenTransformer(uid), extra);
        copy.files = files;
        return copy;
    }

    @Override
    public MLWriter write() {
        return new Writer(files());
    }

    @Override
    public String uid() {
        return uid;
    }

    /** The columns that feed the model. */
    public StringArrayParam inputCols() {
        return inputCols;
    }

    /** See {@link #inputCols}. */
    public String[] getInputCols() {
        return getOrDefault(inputCols);
    }

    /** See {@link #inputCols}. */
    public LichenTransformer setInputCols(String... value) {
        set(inputCols, value.clone());
        return this;
    }

    /** The input for each column; by default all, in the model's order. */
    public StringArrayParam inputNames() {
        return inputNames;
    }

    /** See {@link #inputNames}. */
    public String[] getInputNames() {
        return getOrDefault(inputNames);
    }

    /** See {@link #inputNames}. */
    public LichenTransformer setInputNames(String... value) {
        set(inputNames, value.clone());
        return this;
    }

    /** The columns to add. */
    public StringArrayParam outputCols() {
        return outputCols;
    }

    /** See {@link #outputCols}. */
    public String[] getOutputCols() {
        return getOrDefault(outputCols);
    }

    /** See {@link #outputCols}. */
    public LichenTransformer setOutputCols(String... value) {
        set(outputCols, value.clone());
        return this;
    }

    /** The output or intermediate value for each column; by default the first ones. */
    public StringArrayParam outputNames() {
        return outputNames;
    }

    /** See {@link #outputNames}. */
    public String[] getOutputNames() {
        return getOrDefault(outputNames);
    }

    /** See {@link #outputNames}. */
    public LichenTransformer setOutputNames(String... value) {
        set(outputNames, value.clone());
        return this;
    }

    /** Whether arrays of floats are given as flat ML vectors. */
    public BooleanParam outputVectors() {
        return outputVectors;
    }

    /** See {@link #outputVectors}. */
    public boolean getOutputVectors() {
        return (boolean) getOrDefault(outputVectors);
    }

    /** See {@link #outputVectors}. */
    public LichenTransformer setOutputVectors(boolean value) {
        set(outputVectors, value);
        return this;
    }

    /** Whether each row runs alone, and its outputs keep all their axes. */
    public BooleanParam keepBatchAxis() {
        return keepBatchAxis;
    }

    /** See {@link #keepBatchAxis}. */
    public boolean getKeepBatchAxis() {
        return (boolean) getOrDefault(keepBatchAxis);
    }

    /** See {@link #keepBatchAxis}. */
    public LichenTransformer setKeepBatchAxis(boolean value) {
        set(keepBatchAxis, value);
        return this;
    }

    /** The most rows in a run; 0 chooses by their size. */
    public IntParam batchSize() {
        return batchSize;
    }

    /** See {@link #batchSize}. */
    public int getBatchSize() {
        return (int) getOrDefault(batchSize);
    }

    /** See {@link #batchSize}. */
    public LichenTransformer setBatchSize(int value) {
        set(batchSize, value);
        return this;
    }

    /** What becomes of a malformed row: error, skip, or keep with null outputs. */
    public Param<String> handleInvalid() {
        return handleInvalid;
    }

    /** See {@link #handleInvalid}. */
    public String getHandleInvalid() {
        return getOrDefault(handleInvalid);
    }

    /** See {@link #handleInvalid}. */
    public LichenTransformer setHandleInvalid(String value) {
        set(handleInvalid, value);
        return this;
    }

    /** Where executors run the model: cpu, auto, opencl or opencl:N. */
    public Param<String> device() {
        return device;
    }

    /** See {@link #device}. */
    public String getDevice() {
        return getOrDefault(device);
    }

    /** See {@link #device}. */
    public LichenTransformer setDevice(String value) {
        set(device, value);
        return this;
    }

    /** Whether the normaliser in a Deeplearning4j file is applied. */
    public BooleanParam normalize() {
        return normalize;
    }

    /** See {@link #normalize}. */
    public boolean getNormalize() {
        return (boolean) getOrDefault(normalize);
    }

    /** See {@link #normalize}. */
    public LichenTransformer setNormalize(boolean value) {
        set(normalize, value);
        return this;
    }

    /** The release that saved a Deeplearning4j file, if a warning asks for it. */
    public Param<String> dl4jVersion() {
        return dl4jVersion;
    }

    /** See {@link #dl4jVersion}. */
    public String getDl4jVersion() {
        return getOrDefault(dl4jVersion);
    }

    /** See {@link #dl4jVersion}. */
    public LichenTransformer setDl4jVersion(String value) {
        set(dl4jVersion, value);
        return this;
    }

    /** How pictures become tensors: plain, imagenet or dl4j. */
    public Param<String> picturePreset() {
        return picturePreset;
    }

    /** See {@link #picturePreset}. */
    public String getPicturePreset() {
        return getOrDefault(picturePreset);
    }

    /** See {@link #picturePreset}. */
    public LichenTransformer setPicturePreset(String value) {
        set(picturePreset, value);
        return this;
    }

    /** The width and height, for an input that does not fix them. */
    public IntArrayParam pictureSize() {
        return pictureSize;
    }

    /** See {@link #pictureSize}. */
    public int[] getPictureSize() {
        return getOrDefault(pictureSize);
    }

    /** See {@link #pictureSize}. */
    public LichenTransformer setPictureSize(int... value) {
        set(pictureSize, value.clone());
        return this;
    }

    /** What samples of 0 to 255 are multiplied by; 0 leaves it to the preset. */
    public DoubleParam pictureScale() {
        return pictureScale;
    }

    /** See {@link #pictureScale}. */
    public double getPictureScale() {
        return (double) getOrDefault(pictureScale);
    }

    /** See {@link #pictureScale}. */
    public LichenTransformer setPictureScale(double value) {
        set(pictureScale, value);
        return this;
    }

    /** What is then subtracted, for all channels or for each. */
    public DoubleArrayParam pictureMean() {
        return pictureMean;
    }

    /** See {@link #pictureMean}. */
    public double[] getPictureMean() {
        return getOrDefault(pictureMean);
    }

    /** See {@link #pictureMean}. */
    public LichenTransformer setPictureMean(double... value) {
        set(pictureMean, value.clone());
        return this;
    }

    /** What the result is divided by, for all channels or for each. */
    public DoubleArrayParam pictureDeviation() {
        return pictureDeviation;
    }

    /** See {@link #pictureDeviation}. */
    public double[] getPictureDeviation() {
        return getOrDefault(pictureDeviation);
    }

    /** See {@link #pictureDeviation}. */
    public LichenTransformer setPictureDeviation(double... value) {
        set(pictureDeviation, value.clone());
        return this;
    }

    /** The channels of a picture's tensor: auto, grey, rgb, bgr, rgba or bgra. */
    public Param<String> pictureChannels() {
        return pictureChannels;
    }

    /** See {@link #pictureChannels}. */
    public String getPictureChannels() {
        return getOrDefault(pictureChannels);
    }

    /** See {@link #pictureChannels}. */
    public LichenTransformer setPictureChannels(String value) {
        set(pictureChannels, value);
        return this;
    }

    /** Whether channels come first or last: auto, nchw or nhwc. */
    public Param<String> pictureLayout() {
        return pictureLayout;
    }

    /** See {@link #pictureLayout}. */
    public String getPictureLayout() {
        return getOrDefault(pictureLayout);
    }

    /** See {@link #pictureLayout}. */
    public LichenTransformer setPictureLayout(String value) {
        set(pictureLayout, value);
        return this;
    }

    private ModelFiles files() {
        if (files == null) {
            throw new IllegalStateException("the transformer has no model: call setModel");
        }
        return files;
    }

    private static Function1<String, Object> oneOf(String... choices) {
        return ParamValidators.inArray(choices);
    }

    private static <T> Function1<T, Object> check(Check<T> check) {
        return check;
    }

    private static Configuration hadoop(SparkSession spark) {
        return spark.sessionState().newHadoopConf();
    }

    /** A stage is serialisable, and so must its parameters' checks be. */
    private interface Check<T> extends Function1<T, Object>, Serializable {}

    private final class Writer extends MLWriter {
        private final ModelFiles saved;

        Writer(ModelFiles saved) {
            this.saved = saved;
        }

        @Override
        public void saveImpl(String path) {
            try {
                new DefaultParamsWriter(LichenTransformer.this).session(sparkSession()).save(path);
                SavedModel.write(saved, path, hadoop(sparkSession()));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure.getMessage(), failure);
            }
        }
    }

    private static final class Reader extends MLReader<LichenTransformer> {
        @Override
        public LichenTransformer load(String path) {
            try {
                // First, since it checks the format's version.
                ModelFiles saved = SavedModel.read(path, hadoop(sparkSession()));
                LichenTransformer stage =
                    new DefaultParamsReader<LichenTransformer>().session(sparkSession()).load(path);
                stage.files = saved;
                return stage;
            } catch (IOException failure) {
                throw new UncheckedIOException(failure.getMessage(), failure);
            }
        }
    }
}
