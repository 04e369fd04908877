import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Picture;
import dev.lichen.PictureRecipe;
import dev.lichen.Tensor;
import dev.lichen.spark.LichenTransformer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.ml.image.ImageSchema;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Times a picture model by itself and in Spark jobs, in turns. The arguments are the model, the
 * threads and the rounds. Each line printed is a name, a tab, and the seconds for one picture.
 */
public final class Throughput {
    private static final int SIDE = 224;
    private static final int PICTURES = 192;
    private static final int ELEMENTS = 3 * SIDE * SIDE;
    private static final int[] BATCHES = {1, 4, 8};
    /** The pictures repeat, so that the driver need not hold them all. */
    private static final int DISTINCT = 4;

    private final SparkSession spark;
    private final List<byte[]> samples = new ArrayList<>();
    private final List<float[]> tensors = new ArrayList<>();

    private Throughput(SparkSession spark) {
        this.spark = spark;
        Random random = new Random(0);
        for (int i = 0; i < DISTINCT; i++) {
            byte[] pixels = new byte[ELEMENTS];
            random.nextBytes(pixels);
            samples.add(pixels);
            Picture picture = Picture.of(pixels, SIDE, SIDE, Picture.Channels.BGR);
            tensors.add(picture.toTensor(PictureRecipe.plain().size(SIDE, SIDE)).floats());
        }
    }

    public static void main(String[] arguments) {
        int threads = Integer.parseInt(arguments[1]);
        try (SparkSession spark = SparkSession.builder()
                 .master("local[" + threads + "]")
                 .config("spark.task.cpus", threads)
                 .config("spark.ui.enabled", false)
                 .getOrCreate();
            Model model = Model.open(arguments[0], new Options().threads(threads))) {
            spark.sparkContext().setLogLevel("ERROR");
            new Throughput(spark).measure(model, arguments[0], Integer.parseInt(arguments[2]));
        }
    }

    private void measure(Model model, String path, int rounds) {
        LichenTransformer stage =
            new LichenTransformer().setModel(path).setInputCols("x").setOutputCols("y");
        Map<String, Dataset<Row>> tables = tables();
        float[] expected = model.run(batch(DISTINCT)).get(0).floats();
        // Round 0 warms up.
        for (int round = 0; round <= rounds; round++) {
            for (int size : BATCHES) {
                Tensor input = batch(size);
                long start = System.nanoTime();
                for (int done = 0; done < PICTURES; done += size) {
                    model.run(input);
                }
                report(round, "bare " + size, start);
            }
            for (Map.Entry<String, Dataset<Row>> table : tables.entrySet()) {
                long start = System.nanoTime();
                List<Row> rows = stage.transform(table.getValue()).select("y").collectAsList();
                report(round, table.getKey(), start);
                check(rows, expected);
            }
        }
    }

    private Tensor batch(int size) {
        float[] all = new float[size * ELEMENTS];
        for (int i = 0; i < size; i++) {
            System.arraycopy(tensors.get(i % DISTINCT), 0, all, i * ELEMENTS, ELEMENTS);
        }
        return Tensor.of(all, size, 3, SIDE, SIDE);
    }

    private Map<String, Dataset<Row>> tables() {
        Map<String, Dataset<Row>> tables = new LinkedHashMap<>();
        tables.put("image",
            table(ImageSchema.columnSchema(), samples.stream().map(Throughput::image).toArray()));
        tables.put("vector",
            table(SQLDataTypes.VectorType(),
                tensors.stream().map(each -> Vectors.dense(Tensor.of(each).doubles())).toArray()));
        tables.put(
            "array", table(DataTypes.createArrayType(DataTypes.FloatType), tensors.toArray()));
        return tables;
    }

    private Dataset<Row> table(DataType type, Object[] values) {
        List<Row> rows = new ArrayList<>();
        Arrays.stream(values).forEach(value -> rows.add(RowFactory.create(value)));
        Dataset<Row> distinct = spark.createDataFrame(rows, new StructType().add("x", type));
        // The checkpoint keeps the values out of the plan, and so out of each job's tasks.
        return spark.range(0, PICTURES / DISTINCT, 1, 1)
            .crossJoin(distinct.hint("broadcast"))
            .select("x")
            .localCheckpoint();
    }

    private static Row image(byte[] pixels) {
        return RowFactory.create(
            "", SIDE, SIDE, 3, ImageSchema.javaOcvTypes().get("CV_8UC3"), pixels);
    }

    private static void report(int round, String name, long start) {
        if (round > 0) {
            System.out.println(name + "\t" + (System.nanoTime() - start) / 1e9 / PICTURES);
        }
    }

    private static void check(List<Row> rows, float[] expected) {
        int classes = expected.length / DISTINCT;
        for (int row = 0; row < PICTURES; row++) {
            List<Float> scores = rows.get(row).getList(0);
            for (int i = 0; i < classes; i++) {
                float wanted = expected[row % DISTINCT * classes + i];
                if (!(Math.abs(scores.get(i) - wanted) <= 1e-4 * (1 + Math.abs(wanted)))) {
                    throw new IllegalStateException("row " + row + " differs from the library's");
                }
            }
        }
    }
}
