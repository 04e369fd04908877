package dev.lichen.spark;

import static dev.lichen.spark.LocalSpark.ROOT;
import static dev.lichen.spark.LocalSpark.assertFails;
import static dev.lichen.spark.LocalSpark.model;
import static dev.lichen.spark.LocalSpark.stage;
import static dev.lichen.spark.LocalSpark.table;
import static dev.lichen.spark.LocalSpark.text;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class BatchesTest {
    @Test
    void rowsRunTogetherUpToTheBatchSize() {
        Dataset<Row> rows = table("x", "1, 2, 3, 4, 5");
        LichenTransformer stage = stage(model("count_rows"));
        assertEquals("[5, 5, 5, 5, 5]", text(stage.transform(rows), "y"));
        assertEquals("[2, 2, 2, 2, 1]", text(stage.setBatchSize(2).transform(rows), "y"));
    }

    @Test
    void aFixedBatchIsFilledAndCutAgain() {
        Dataset<Row> rows = table("x", "array(1, 2), array(3, 4), null, array(5, 6), array(7, 8)");
        for (String name : Arrays.asList("batch_of_one", "batch_of_three")) {
            assertEquals("[[-1.0, -2.0], [-3.0, -4.0], null, [-5.0, -6.0], [-7.0, -8.0]]",
                text(stage(model(name)).transform(rows), "y"));
        }
    }

    @Test
    void aModelWithoutABatchAxisTakesEachRowWhole() {
        Dataset<Row> rows = table("x, factor", "(array(1, 2), 2), (array(3, 4), 10)");
        LichenTransformer stage = stage(model("no_batch")).setInputCols("x", "factor");
        assertEquals("[[2.0, 4.0], [30.0, 40.0]]", text(stage.transform(rows), "y"));
    }

    @Test
    void anOutputThatDoesNotFollowTheRowsCanBeKeptWhole() {
        Dataset<Row> rows = table("x", "array(0, 5), array(5, 5), array(0, 0)");
        LichenTransformer stage = stage(model("positions"));
        assertFails("set keepBatchAxis", () -> stage.transform(rows).collect());
        assertEquals("[[[0], [1]], [[0, 0], [0, 1]], [[], []]]",
            text(stage.setKeepBatchAxis(true).transform(rows), "y"));
    }

    @Test
    void rowsOfDifferentShapesKeepTheirOrder() {
        Dataset<Row> rows = table("a, b",
            "(array(5), array(1)), (array(5, 7), array(1, 1)), (array(3), array(1)),"
                + "(array(1, 2), array(1, 2, 3))");
        LichenTransformer stage = stage(model("difference")).setInputCols("a", "b");
        assertEquals("[[4.0], [4.0, 6.0], [2.0], null]",
            text(stage.setHandleInvalid("keep").transform(rows), "y"));
    }

    @Test
    void eachRowOfAStatefulModelStartsAfresh() {
        LichenTransformer stage = stage(ROOT.resolve("tests/c/bank.tflite").toString());
        Dataset<Row> rows = table("x", "array(1, 2), array(1, 2)");
        assertEquals("[[11.0, 22.0], [11.0, 22.0]]", text(stage.transform(rows), "y"));
    }

    @Test
    void malformedRowsFailOrAreSkippedOrKept() {
        Dataset<Row> rows = table("x", "array(1, 2), array(1, 2, 3), null, array(1, null)");
        LichenTransformer stage = stage(model("negate"));
        assertFails("row 1 of this partition: the column 'x' does not fit the input "
                + "x: float32[n, 2]: it has 3 elements",
            () -> stage.transform(rows).collect());
        assertFails(
            "its element 1 is null", () -> stage.transform(table("x", "array(1, null)")).collect());
        assertEquals(
            "[[-1.0, -2.0], null]", text(stage.setHandleInvalid("skip").transform(rows), "y"));
        assertEquals("[[-1.0, -2.0], null, null, null]",
            text(stage.setHandleInvalid("keep").transform(rows), "y"));
    }

    @Test
    void aRowThatTheModelRefusesSparesItsBatch() {
        Dataset<Row> rows = table("x", "0D, 99D, 2D, 1.5D, 4294967296D, 1D");
        LichenTransformer stage = stage(model("look_up"));
        assertEquals("[10.0, null, 30.0, null, null, 20.0]",
            text(stage.setHandleInvalid("keep").transform(rows), "y"));
        assertFails("row 1 of this partition",
            () -> stage.setHandleInvalid("error").transform(table("x", "0, 99, 2")).collect());
    }
}
