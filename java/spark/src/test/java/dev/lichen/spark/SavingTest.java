package dev.lichen.spark;

import static dev.lichen.spark.LocalSpark.TESTS;
import static dev.lichen.spark.LocalSpark.assertFails;
import static dev.lichen.spark.LocalSpark.stage;
import static dev.lichen.spark.LocalSpark.table;
import static dev.lichen.spark.LocalSpark.text;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.apache.commons.io.FileUtils;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavingTest {
    private static final Path FORMAT_1 = TESTS.resolve("saved/format-1");

    @Test
    void aSavedPipelineHoldsTheWholeModel(@TempDir Path folder) throws IOException {
        Path models = folder.resolve("models");
        FileUtils.copyDirectory(TESTS.resolve("models").toFile(), models.toFile());
        Dataset<Row> rows = table("a, b", "(1, 2)");
        PipelineStage[] stages = {
            new VectorAssembler().setInputCols(new String[] {"a", "b"}).setOutputCol("x"),
            stage(models.resolve("affine.onnx").toUri().toString()).setOutputVectors(true)};
        String saved = folder.resolve("pipeline").toString();
        new Pipeline().setStages(stages).fit(rows).save(saved);
        FileUtils.deleteDirectory(models.toFile());

        PipelineModel loaded = PipelineModel.load(saved);
        assertEquals(stages[1].uid(), loaded.stages()[1].uid());
        assertEquals("[[12.0,26.0]]", text(loaded.transform(rows), "y"));
    }

    @Test
    void formatOneStillOpens() {
        PipelineModel pipeline = PipelineModel.load(FORMAT_1.toString());
        Dataset<Row> rows = table("x", "array(1, 2), array(1)");
        assertEquals("[[12.0,26.0], null]", text(pipeline.transform(rows), "y"));
    }

    @Test
    void aNewerFormatIsRefused(@TempDir Path folder) throws IOException {
        Path manifest = copyStage(folder).resolve("manifest.properties");
        Files.write(manifest, Arrays.asList("formatVersion=2"), StandardOpenOption.APPEND);
        assertFails("saved in format 2, and this release reads up to 1",
            () -> LichenTransformer.load(folder.toString()));
    }

    @Test
    void changedWeightsAreNoticed(@TempDir Path folder) throws IOException {
        Files.write(copyStage(folder).resolve("file-1"), new byte[8]);
        assertFails("is damaged", () -> LichenTransformer.load(folder.toString()));
    }

    private static Path copyStage(Path folder) throws IOException {
        FileUtils.copyDirectory(
            FORMAT_1.resolve("stages/0_lichen_affine").toFile(), folder.toFile());
        return folder.resolve("model");
    }
}
