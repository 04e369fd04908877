package dev.lichen.spark;

import static dev.lichen.spark.LocalSpark.ROOT;
import static dev.lichen.spark.LocalSpark.SPARK;
import static dev.lichen.spark.LocalSpark.assertFails;
import static dev.lichen.spark.LocalSpark.model;
import static dev.lichen.spark.LocalSpark.stage;
import static dev.lichen.spark.LocalSpark.table;
import static dev.lichen.spark.LocalSpark.text;
import static dev.lichen.spark.LocalSpark.values;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.lichen.MemoryUse;
import dev.lichen.Model;
import dev.lichen.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ExecutorTest {
    @Test
    void tasksShareOneModelWithTheirThreads() {
        Dataset<Row> rows = SPARK.range(0, 8, 1, 4).selectExpr("array(id, id) as x");
        LichenTransformer stage = stage(model("batch_of_one"));
        assertEquals(8, values(stage.transform(rows), "y").size());

        OpenModels.Shared shared = OpenModels.acquire(keyOf(stage, "batch_of_one"));
        assertEquals(2, shared.model(() -> fail("the tasks left no model open")).threads());
        shared.release(60);
    }

    @Test
    @Timeout(60)
    void aModelClosesWhenItsLastUserHasLeft() {
        OpenModels.Shared first = OpenModels.acquire("key");
        Model model = first.model(() -> Model.open(model("negate")));
        OpenModels.Shared second = OpenModels.acquire("key");
        assertSame(model, second.model(() -> fail("it was opened twice")));
        first.release(0);
        waitForTimer();
        assertEquals(2, model.run(Tensor.of(new float[2], 1, 2)).get(0).count());
        second.release(0);
        waitForTimer();
        assertFails("closed", model::newSession);
    }

    @Test
    @Timeout(60)
    void killingATaskStopsItsRun() throws InterruptedException {
        Dataset<Row> endless = stage(model("endless")).transform(table("x", "1"));
        CompletableFuture<Object> job = CompletableFuture.supplyAsync(endless::collect);
        while (!isRunningAModel()) {
            assertFalse(job.isDone());
            Thread.sleep(20);
        }
        SPARK.sparkContext().cancelAllJobs();
        assertFails("cancelled", job::join);
        while (isRunningAModel()) {
            Thread.sleep(20);
        }
    }

    @Test
    void theModelIsTheOneThatSetModelRead(@TempDir Path folder) throws IOException {
        Path file = Files.copy(Paths.get(model("negate")), folder.resolve("my model.onnx"));
        Dataset<Row> rows = table("x", "array(2, 1)");
        LichenTransformer stage = stage(file.toString());
        LichenTransformer copy =
            stage.copy(new ParamMap().put(stage.outputCols(), new String[] {"z"}));
        Files.copy(Paths.get(model("classifier")), file, StandardCopyOption.REPLACE_EXISTING);

        Dataset<Row> before = stage.transform(rows);
        assertEquals("[left]", text(stage.setModel(file.toString()).transform(rows), "y"));
        assertEquals("[[-2.0, -1.0]]", text(before, "y"));
        assertEquals("[[-2.0, -1.0]]", text(copy.transform(rows), "z"));
    }

    @Test
    void aStreamIsScoredToo(@TempDir Path folder) throws Exception {
        Path rows = Files.createDirectory(folder.resolve("rows"));
        Files.write(rows.resolve("first.csv"), Arrays.asList("1,2"));
        List<String> scores = new CopyOnWriteArrayList<>();
        VoidFunction2<Dataset<Row>, Long> keep = (batch, id) -> scores.add(text(batch, "y"));
        stage(model("negate"))
            .transform(SPARK.readStream()
                    .schema("a int, b int")
                    .csv(rows.toString())
                    .selectExpr("array(a, b) as x"))
            .writeStream()
            .foreachBatch(keep)
            .trigger(Trigger.AvailableNow())
            .start()
            .awaitTermination();
        assertEquals(Arrays.asList("[[-1.0, -2.0]]"), scores);
    }

    @Test
    void aStageCanBeSerialised() {
        LichenTransformer copy = SerializationUtils.clone(stage(model("affine")));
        assertEquals("[[12.0, 26.0]]", text(copy.transform(table("x", "array(1, 2)")), "y"));
    }

    @Test
    void memoryGrowsWithTheBatch() {
        LichenTransformer stage = stage(ROOT.resolve("examples/digits/digits.onnx").toString());
        Dataset<Row> sample = SPARK.range(200).selectExpr("array_repeat(id, 64) as x");
        MemoryUse small = stage.setBatchSize(1).memoryUse(sample);
        MemoryUse large = stage.setBatchSize(200).memoryUse(sample);
        assertTrue(small.modelBytes() > 0);
        assertTrue(large.sessionBytes() >= small.sessionBytes() + 199 * 64 * Float.BYTES);
    }

    private static Object keyOf(LichenTransformer stage, String name) {
        try {
            byte[] content = Files.readAllBytes(Paths.get(model(name)));
            ModelFiles files = new ModelFiles(Collections.singletonMap(ModelFiles.MODEL, content));
            return Arrays.asList(files.digest(), new Settings(stage, null).optionsKey(2));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** It has one thread, which takes what is due in order. */
    private static void waitForTimer() {
        CompletableFuture.runAsync(() -> {}, OpenModels.TIMER).join();
    }

    private static boolean isRunningAModel() {
        return Thread.getAllStackTraces()
            .values()
            .stream()
            .flatMap(Arrays::stream)
            .anyMatch(frame
                -> frame.getClassName().equals("dev.lichen.Native")
                    && frame.getMethodName().equals("run"));
    }
}
