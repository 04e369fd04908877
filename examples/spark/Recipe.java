import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * Scores rows on Spark 2.4 or later, with lichen.jar alone.
 *
 * <p>Usage: Recipe MODEL INPUT OUTPUT. Each line of the input is a key and then a row's numbers,
 * with commas between. Each line of the output is a key and its scores.
 */
public final class Recipe {
    // recipe:begin
    private static final int BATCH_ROWS = 32;
    // Static, so that all the tasks of an executor share a model.
    private static final Map<Long, Model> MODELS = new ConcurrentHashMap<>();

    static JavaPairRDD<String, float[]> score(JavaPairRDD<String, float[]> rows, String path) {
        JavaSparkContext spark = JavaSparkContext.fromSparkContext(rows.context());
        byte[] content = spark.binaryFiles(path).map(file -> file._2().toArray()).first();
        Broadcast<byte[]> bytes = spark.broadcast(content);
        int threads = spark.getConf().getInt("spark.task.cpus", 1);
        return rows.mapPartitionsToPair(partition -> {
            Model model = MODELS.computeIfAbsent(
                bytes.id(), id -> Model.open(bytes.value(), new Options().threads(threads)));
            return new Scores(model, partition);
        });
    }

    /** Reads one batch at a time, since a partition need not fit in memory. */
    private static final class Scores implements Iterator<Tuple2<String, float[]>> {
        private final Model model;
        private final Iterator<Tuple2<String, float[]>> rows;
        private final Queue<Tuple2<String, float[]>> ready = new ArrayDeque<>();

        Scores(Model model, Iterator<Tuple2<String, float[]>> rows) {
            this.model = model;
            this.rows = rows;
        }

        @Override
        public boolean hasNext() {
            return !ready.isEmpty() || rows.hasNext();
        }

        @Override
        public Tuple2<String, float[]> next() {
            if (ready.isEmpty()) {
                scoreBatch();
            }
            return ready.remove();
        }

        private void scoreBatch() {
            long[] shape = model.inputs().get(0).shape();
            int width = (int) Arrays.stream(shape).skip(1).reduce(1, (a, b) -> a * b);
            List<String> keys = new ArrayList<>();
            float[] batch = new float[BATCH_ROWS * width];
            do {
                Tuple2<String, float[]> row = rows.next();
                if (row._2().length != width) {
                    throw new IllegalArgumentException(row._1() + " needs " + width + " numbers");
                }
                System.arraycopy(row._2(), 0, batch, keys.size() * width, width);
                keys.add(row._1());
            } while (keys.size() < BATCH_ROWS && rows.hasNext());

            shape[0] = keys.size();
            Tensor input = Tensor.of(Arrays.copyOf(batch, keys.size() * width), shape);
            float[] scores = model.run(input).get(0).floats();
            int each = scores.length / keys.size();
            for (int i = 0; i < keys.size(); i++) {
                float[] own = Arrays.copyOfRange(scores, i * each, (i + 1) * each);
                ready.add(new Tuple2<>(keys.get(i), own));
            }
        }
    }
    // recipe:end

    private Recipe() {}

    public static void main(String[] arguments) {
        if (arguments.length != 3) {
            throw new IllegalArgumentException("usage: Recipe MODEL INPUT OUTPUT");
        }
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("lichen"))) {
            JavaPairRDD<String, float[]> rows =
                spark.textFile(arguments[1]).mapToPair(Recipe::parse);
            score(rows, arguments[0]).map(Recipe::format).saveAsTextFile(arguments[2]);
        }
    }

    private static Tuple2<String, float[]> parse(String line) {
        String[] fields = line.split(",");
        float[] numbers = new float[fields.length - 1];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = Float.parseFloat(fields[i + 1]);
        }
        return new Tuple2<>(fields[0], numbers);
    }

    private static String format(Tuple2<String, float[]> row) {
        StringBuilder line = new StringBuilder(row._1());
        for (float score : row._2()) {
            line.append(',').append(score);
        }
        return line.toString();
    }
}
